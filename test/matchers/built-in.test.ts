import { expect, test } from 'vitest'

const item = { id: 1 }
const VALUES = [
  'abc',
  'b',
  '',
  1,
  0,
  Number.NaN,
  null,
  undefined,
  true,
  item,
  { id: 1 },
  [1, 'b', item, null],
  [],
  new Set([1, item]),
  new Map([[1, 'b']]),
  new Uint8Array([1]),
  { kind: 'other' },
]

function outcomes() {
  return VALUES.flatMap((subject) =>
    VALUES.flatMap((wanted) =>
      [expect(subject), expect(subject).not].map((assertion) => {
        try {
          assertion.toContain(wanted)
          return 'passed'
        } catch (error) {
          return String(error)
        }
      }),
    ),
  )
}

test('the built-in toContain gives the same results and messages for all but episodes', async () => {
  expect('toBeContained' in expect(1)).toBe(false)
  const before = outcomes()
  await import('../../matchers/index.js')
  expect('toBeContained' in expect(1)).toBe(true)
  expect(outcomes()).toEqual(before)
  await expect(Promise.resolve([1])).resolves.toContain(1)
})

test('.not.toContain() on an episode that was not awaited throws', () => {
  expect(() => expect(Promise.resolve()).not.toContain()).toThrow('await it first')
})
