import { expect, test } from 'vitest'
import { keysAndTextsIn, leavesOf, textsIn } from '../../src/core/util/leaves.js'

const VALUE = { to: [{ id: 0 }, 'b'], none: null, unset: undefined, urgent: false }

test('each leaf comes with its place, and null is no leaf', () => {
  expect(leavesOf(VALUE)).toEqual([
    { keys: ['to', 0, 'id'], path: 'to.id', value: 0 },
    { keys: ['to', 1], path: 'to', value: 'b' },
    { keys: ['urgent'], path: 'urgent', value: false },
  ])
  expect(textsIn(VALUE)).toEqual(['0', 'b', 'false'])
})

test("an object's keys can count as text, and a list's indexes never do", () => {
  expect(keysAndTextsIn({ W7: [{ id: 0 }], W8: null })).toEqual(['W7', 'id', '0', 'W8'])
})
