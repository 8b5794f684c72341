import { expect, test } from 'vitest'
import { fieldsAt, valuesAt } from '../../../src/core/tools/paths.js'

test.each([
  ['a field', { a: { b: 1 } }, 'a.b', [1], [1]],
  ['a missing field', { a: {} }, 'a.b', [undefined], []],
  ['an inherited name', {}, 'constructor', [undefined], []],
  ['a list on the way', { a: [{ b: 1 }, {}, [{ b: 2 }]] }, 'a.b', [1, undefined, 2], [1, 2]],
  ['a list at the end', { a: [1, [2]] }, 'a', [[1, [2]]], [1, 2]],
  ['any key', { a: { x: { b: 1 }, y: { b: 2 } } }, 'a.*.b', [1, 2], [1, 2]],
  ['any item', { a: ['x', 'y'] }, 'a.*', ['x', 'y'], ['x', 'y']],
  ['a key with a dot', { 'a.b': { c: 1 } }, 'a.b.c', [1], [1]],
  [
    'a key with a dot, which hides no nested field',
    { 'a.b': 1, a: { b: 2 } },
    'a.b',
    [1, 2],
    [1, 2],
  ],
  ['a key that only starts alike', { ab: 1 }, 'abc', [undefined], []],
  ['the whole value', { a: 1 }, '', [{ a: 1 }], [{ a: 1 }]],
])('a path reads %s', (_, value, path, values, fields) => {
  expect(valuesAt(value, path)).toEqual(values)
  expect(fieldsAt(value, path)).toEqual(fields)
})
