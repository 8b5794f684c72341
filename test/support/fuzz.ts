import fc from 'fast-check'

/** Seeded, so that CI repeats. To search further: FUZZ_RUNS=100000 FUZZ_SEED=7. */
export const RUNS = {
  seed: Number(process.env.FUZZ_SEED ?? 1),
  numRuns: Number(process.env.FUZZ_RUNS ?? 300),
}

/** A sound text with a few stretches cut out or replaced by these pieces. */
export function damaged(sound: string, pieces: string[]) {
  const edit = fc.tuple(
    fc.noBias(fc.nat(sound.length)),
    fc.nat(6),
    fc.oneof(fc.constantFrom('', ...pieces), fc.string({ unit: 'binary', maxLength: 2 })),
  )
  return fc
    .array(edit, { minLength: 1, maxLength: 4 })
    .map((edits) =>
      edits.reduce((text, [at, cut, put]) => text.slice(0, at) + put + text.slice(at + cut), sound),
    )
}
