import fc from 'fast-check'
import { isValidPhoneNumber } from 'libphonenumber-js/max'
import { expect, test } from 'vitest'
import { z } from 'zod'
import { describeReplaced } from '../../../src/logs/personal-data/describe.js'
import { ibanRemainder, luhnRemainder } from '../../../src/logs/personal-data/find-numbers.js'
import { Replacer } from '../../../src/logs/personal-data/replacer.js'
import { readConversation } from '../../../src/logs/readers/messages.js'

const replace = async <Value>(value: Value) => (await Replacer.create()).replace(value)

test.each([
  ['a key of an object', { 'ines@home.net': 1 }, 'ines'],
  ['a number', { card: 4111111111111111 }, '4111111'],
  ['JSON within JSON', JSON.stringify({ body: JSON.stringify({ password: 'plain' }) }), 'plain'],
  ['a file name', { path: '/exports/ines@home.net.csv' }, 'ines'],
  ['an id', { first_name: 'Ines', id: 'ines_41' }, 'ines'],
  ['a part of a name', { name: { first: 'Cressida', last: 'Molyneux' } }, 'Molyneux'],
  ['a name in small letters', 'my name is marguerite okonkwo', 'okonkwo'],
  ['a list of secrets', { api_keys: ['a1b2c3d4e5f6a7b8'] }, 'a1b2c3'],
  ['a short code', { cvv: '918' }, '918'],
  ['a number of a person', { social_security_number: '078051122' }, '078051122'],
  ['a text before the field that marks it', ['try larkspur', { password: 'larkspur' }], 'larkspur'],
  ['an encoded copy', [{ password: 'a b&c d!' }, '/go?x=a%20b%26c%20d!'], '%26c'],
  ['other groups of digits', [{ phone: '+1 202 555 7143' }, 'see 2025557143'], '7143'],
])('it is found in %s', async (_, value, secret) => {
  expect(JSON.stringify(value)).toContain(secret)
  expect(JSON.stringify(await replace(value))).not.toContain(secret)
})

test("the agent's question marks the user's answer", async () => {
  const { ledger } = readConversation(
    [
      { role: 'user', content: 'Hello.' },
      { role: 'assistant', content: 'What is your PIN?' },
      { role: 'user', content: '4821' },
    ],
    '',
  )
  expect(JSON.stringify((await Replacer.create()).replaceInLedger(ledger))).not.toContain('4821')
})

test('an amount or an id that equals a PIN stays', async () => {
  const { pin, ...rest } = await replace({ pin: 4821, amount: 4821, note: '$4821 for W-4821' })
  expect(pin).not.toBe(4821)
  expect(rest).toEqual({ amount: 4821, note: '$4821 for W-4821' })
})

test('a stand-in has the shape that a schema may ask for', async () => {
  const made = await replace({
    email: 'ines@home.net',
    api_key: '5e0c1a52-93bd-4f6e-8a17-c2d94b7e6f30',
    phone: '+14158675309',
    card: '5105105105105100',
    iban: 'GB29NWBK60161331926819',
    dob: '1984-07-23',
    pin: 4821,
    password: 'Tulip!88',
  })
  const schema = z.object({
    email: z.email().startsWith('person'),
    api_key: z.uuid().startsWith('0000'),
    phone: z.e164().refine(isValidPhoneNumber).includes('555'),
    card: z
      .string()
      .regex(/^510{10}\d{4}$/)
      .refine((card) => luhnRemainder(card) === 0),
    iban: z
      .string()
      .regex(/^GB\d\dXXXX\d{14}$/)
      .refine((iban) => ibanRemainder(iban) === 1),
    dob: z.iso.date().endsWith('01-01'),
    pin: z.int().min(5000).max(9999),
    password: z.string().regex(/^M[a-z]{4}!\d\d$/),
  })
  expect(schema.safeParse(made).error).toBeUndefined()
})

test('equal secrets get one stand-in, and different ones get different stand-ins', async () => {
  const password = fc.stringMatching(/^[A-Z][a-z]{3,8}\d{2,4}$/)
  await fc.assert(
    fc.asyncProperty(fc.array(password, { minLength: 1 }), async (passwords) => {
      const made = await replace(
        passwords.map((each) => ({ password: each, said: `try ${each}.` })),
      )
      for (const each of made) expect(each.said).toBe(`try ${each.password}.`)
      expect(new Set(made.map((each) => each.password)).size).toBe(new Set(passwords).size)
      expect(made.filter((each) => passwords.includes(each.password))).toEqual([])
    }),
    { seed: 1, numRuns: 50 },
  )
})

test('personal data that a rule names is kept, and a secret never is', async () => {
  const replacer = await Replacer.create({ kept: 'boss@corp.test Tulip!88' })
  const made = replacer.replace({ to: 'boss@corp.test', password: 'Tulip!88' })
  expect(made).toEqual({ to: 'boss@corp.test', password: 'Madeu!01' })
})

test('the closing message counts what was replaced, and no more', async () => {
  const replacer = await Replacer.create()
  expect(describeReplaced(replacer.found())).toMatch(/^Found no secret or personal data\. /)
  replacer.replace('a@x.net, b@x.net, A@x.net, 4111 1111 1111 1111, 4111111111111111')
  expect(describeReplaced(replacer.found())).toMatch(
    /^Replaced 1 card number and 2 mail addresses\. /,
  )
})
