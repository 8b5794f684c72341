export type Point = [x: number, y: number]

interface Box {
  left: number
  right: number
  top: number
  bottom: number
}

interface Label {
  text: string
  /** The middle of the text. */
  at: Point
  /** The point that it names, if that is far enough away to need a line. */
  leader?: Point
}

/** A wide font's bold digit, at the size in charts.css and with its outline. */
const [CHARACTER_WIDTH, LINE_HEIGHT] = [10, 25]
const DIRECTIONS: Point[] = [
  [1, -1],
  [-1, -1],
  [1, 1],
  [-1, 1],
  [1, 0],
  [-1, 0],
  [0, -1],
  [0, 1],
]
const DISTANCES = [0, 14, 28, 46, 64, 90, 120]

const boxAround = ([x, y]: Point, width: number, height: number): Box => ({
  left: x - width / 2,
  right: x + width / 2,
  top: y - height / 2,
  bottom: y + height / 2,
})

const overlap = (one: Box, other: Box): boolean =>
  one.left < other.right &&
  other.left < one.right &&
  one.top < other.bottom &&
  other.top < one.bottom

const isInside = (inner: Box, outer: Box): boolean =>
  inner.left >= outer.left &&
  inner.right <= outer.right &&
  inner.top >= outer.top &&
  inner.bottom <= outer.bottom

/** "1-4, 7" */
function describeNumbers(numbers: readonly number[]): string {
  const starts = numbers.filter((number) => !numbers.includes(number - 1))
  const ends = numbers.filter((number) => !numbers.includes(number + 1))
  return starts
    .map((start, index) => {
      const end = ends[index] ?? start
      return end === start ? String(start) : `${start}${end - start > 1 ? '-' : ', '}${end}`
    })
    .join(', ')
}

/**
 * Numbers the points from 1. Each label takes the nearest place that is clear of every marker and of the
 * labels before it. Points whose markers hide each other share a label.
 */
export function placeLabels(points: readonly Point[], radius: number, area: Box): Label[] {
  const spots: { point: Point; numbers: number[] }[] = []
  for (const [index, point] of points.entries()) {
    const near = spots.find(({ point: [x, y] }) => Math.hypot(x - point[0], y - point[1]) < radius)
    if (near) near.numbers.push(index + 1)
    else spots.push({ point, numbers: [index + 1] })
  }
  const taken = points.map((point) => boxAround(point, 2 * radius, 2 * radius))
  return spots.map(({ point, numbers }) => {
    const text = describeNumbers(numbers)
    const width = text.length * CHARACTER_WIDTH + 8
    const places = DISTANCES.flatMap((distance) =>
      DIRECTIONS.map(([across, down]) => {
        const at: Point = [
          point[0] + across * (radius + 1 + distance + width / 2),
          point[1] + down * (radius + 1 + distance + LINE_HEIGHT / 2),
        ]
        return { at, distance, box: boxAround(at, width, LINE_HEIGHT) }
      }),
    )
    const free = places.find(
      ({ box }) => isInside(box, area) && !taken.some((each) => overlap(box, each)),
    )
    if (!free) return { text, at: point }
    taken.push(free.box)
    return { text, at: free.at, leader: free.distance > 0 ? point : undefined }
  })
}
