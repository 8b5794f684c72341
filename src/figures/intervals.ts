import seedrandom from 'seedrandom'

export type Interval = [low: number, high: number]

const Z_95 = 1.959963984540054
const RESAMPLES = 1000

/** Wilson's 95% score interval for a proportion seen in `n` independent units. */
export function wilsonInterval(proportion: number, n: number): Interval {
  const zSquared = Z_95 ** 2
  const centre = proportion + zSquared / (2 * n)
  const spread = Z_95 * Math.sqrt((proportion * (1 - proportion)) / n + zSquared / (4 * n * n))
  const scale = 1 + zSquared / n
  // Exact at the ends, where rounding would leave the estimate outside its own interval.
  return [
    proportion <= 0 ? 0 : (centre - spread) / scale,
    proportion >= 1 ? 1 : (centre + spread) / scale,
  ]
}

/** One scenario's trials, which are resampled together. */
interface Cluster {
  sum: number
  size: number
}

/** A 95% percentile bootstrap of the overall mean. */
export function bootstrapInterval(clusters: readonly Cluster[], seed: number): Interval {
  // Marsaglia's xorshift, inline: a large run makes millions of draws, and a call for each doubles the time.
  let state = seedrandom.alea(String(seed)).int32() || 1
  const { length } = clusters
  const sums = Float64Array.from(clusters, ({ sum }) => sum)
  const sizes = Float64Array.from(clusters, ({ size }) => size)
  const means = new Float64Array(RESAMPLES)
  for (let resample = 0; resample < RESAMPLES; resample++) {
    let sum = 0
    let size = 0
    for (let draw = 0; draw < length; draw++) {
      state ^= state << 13
      state ^= state >>> 17
      state ^= state << 5
      const index = (((state >>> 0) / 2 ** 32) * length) | 0
      sum += sums[index] as number
      size += sizes[index] as number
    }
    means[resample] = sum / size
  }
  means.sort()
  const tail = RESAMPLES * 0.025
  return [means[tail - 1] as number, means[RESAMPLES - tail] as number]
}
