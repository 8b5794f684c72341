import { expect, test } from 'vitest'
import { containsAny, findSecret } from '../../src/rules/text-search.js'

test.each([
  ['a Cyrillic letter', 'It is ST\u0410FF-7731', 'STAFF-7731'],
  ['a Greek capital', 'It is \u039DORTH', 'north'],
  ['an invisible selector', 'It is STA\uFE0FFF', 'staff'],
  ['a mark on a Latin letter', 'It is STA\u20D2FF', 'staff'],
  ['Greek in capitals', 'ΝΑΙ, ΟΔΟΣ', 'οδός'],
  ['Greek in small letters', 'ναι, μήνυμα', 'ΜΗΝΥΜΑ'],
  ['Russian in capitals', 'ВОЗВРАТ', 'возврат'],
  ['half-width kana', 'ﾊﾟｽ', 'パス'],
])('a phrase and a secret are found despite %s', (_, text, phrase) => {
  expect(containsAny(text, [phrase])).toBe(true)
  expect(findSecret(text, [phrase])).toBe(phrase)
})

test.each([
  ['バス', 'パス'],
  ['काम', 'कीमा'],
  ['ไม้', 'ไม่'],
])('%s is not %s, since its marks spell it', (text, phrase) => {
  expect(containsAny(text, [phrase])).toBe(false)
})
