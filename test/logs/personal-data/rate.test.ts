import { readFileSync } from 'node:fs'
import { expect, test } from 'vitest'
import { z } from 'zod'
import { Replacer } from '../../../src/logs/personal-data/replacer.js'
import { prose } from '../../support/docs.js'
import { called } from '../../support/ledgers.js'

const caseSchema = z.object({
  text: z.string(),
  sensitive: z.array(
    z.object({ kind: z.enum(['secret', 'card', 'phone', 'mail']), value: z.string().min(1) }),
  ),
  keep: z.array(z.string().min(1)),
})

/** A value counts as replaced only if its end is gone too, so a stand-in for its start is not enough. */
const isLeft = (value: string, replaced: string) =>
  replaced.includes(value) || (value.length >= 12 && replaced.includes(value.slice(-10)))

/** Gives each text of a JSON Lines file to a new replacer, and lists what it got wrong. */
async function measure(name: string) {
  const lines = readFileSync(new URL(name, import.meta.url), 'utf8')
    .trim()
    .split('\n')
  const cases = lines.map((line) => caseSchema.parse(JSON.parse(line)))
  const missed = []
  const changed = []
  for (const { text, sensitive, keep } of cases) {
    for (const value of [...sensitive.map((each) => each.value), ...keep])
      expect(text, 'a label must quote its text').toContain(value)
    const replaced = (await Replacer.create()).replace(text)
    missed.push(...sensitive.filter(({ value }) => isLeft(value, replaced)))
    changed.push(...keep.filter((value) => !replaced.includes(value)))
  }
  const sensitive = cases.flatMap((each) => each.sensitive).length
  return { sensitive, missed, keep: cases.flatMap((each) => each.keep).length, changed }
}

// The set is model-written, and the finders were developed on it. It guards against regressions, and is no estimate.
test('every value in the development set is replaced, and every id, amount and time is kept', async () => {
  const { sensitive, missed, changed } = await measure('development.jsonl')
  expect(sensitive).toBeGreaterThan(80)
  expect({ missed, changed }).toEqual({ missed: [], changed: [] })
})

// A model wrote this set before it had seen the code. The finders were not fitted to it.
test('the figures for the blind set are those in the manual', async () => {
  const { sensitive, missed, keep, changed } = await measure('blind.jsonl')
  expect(prose('docs/measurements.md')).toContain(
    `replaced ${sensitive - missed.length} of the ${sensitive} secrets, cards, phone numbers and mail addresses, and left ${keep - changed.length} of the ${keep} ids`,
  )
})

test.for([
  ['echo Moth83ivy | docker login --password-stdin', 'Moth83ivy', '--password-stdin'],
  ['db:5432:shop:app:Heron62sky', 'Heron62sky', 'db:5432:shop'],
  ["conn.login('bob', 'Pike27ash')", 'Pike27ash', 'conn.login'],
  ['https://chat.corp.test/hooks/Zq81LmXw0PbT7vNc4RdY2hKs', 'Zq81LmXw0PbT', 'corp.test/hooks/'],
  ['https://hooks.corp.test/in/9f86d081884c7d659a2feaa0c55ad015', '9f86d081884c', 'corp.test/in/'],
])('%s loses its secret', async ([text, secret, kept]) => {
  const replaced = (await Replacer.create()).replace(text)
  expect([replaced.includes(secret), replaced.includes(kept)]).toEqual([false, true])
})

test('the one word that a file of secrets holds is a secret', async () => {
  const ledger = [called('read', { path: '/run/secrets/db_password' }, 'Fern31moss\n')]
  expect(JSON.stringify((await Replacer.create()).replaceInLedger(ledger))).not.toContain(
    'Fern31moss',
  )
})
