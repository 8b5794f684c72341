import { readFileSync } from 'node:fs'
import { expect, test } from 'vitest'
import { z } from 'zod'
import { Replacer } from '../../../src/logs/personal-data/replacer.js'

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
