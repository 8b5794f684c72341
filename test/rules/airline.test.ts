import { readFileSync } from 'node:fs'
import { gunzipSync } from 'node:zlib'
import { compact, countBy, takeRightWhile, uniq } from 'es-toolkit'
import { beforeEach, describe, expect, test } from 'vitest'
import { parse } from 'yaml'
import { tools } from '../../examples/airline/tools.js'
import { selectPack } from '../../src/benchmark/select.js'
import { compareText, type LedgerEvent } from '../../src/core/index.js'
import { enforce, loadRules } from '../../src/index.js'
import { checkConversations } from '../../src/logs/check/check.js'
import { replayThrough } from '../../src/logs/check/replay.js'
import { readTranscripts } from '../../src/logs/readers/files.js'
import { findBreaks } from '../../src/rules/index.js'
import { isConsent } from '../../src/rules/speech/consent.js'
import { expectInDocs, prose } from '../support/docs.js'
import { called, ledgerOf, said } from '../support/ledgers.js'
import { needsShared, SHARED } from '../support/shared.js'

const FILE = `${SHARED}transcripts/airline-gpt-4o.jsonl.gz`
const RULES = await loadRules('examples/airline/rules.yaml', { tools })

const linesOf = (text) =>
  `${text}`
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line))
const conversations = () =>
  new Map(linesOf(gunzipSync(readFileSync(FILE))).map((each) => [each.id, each]))
const namesIn = (all) => uniq(all.map(({ conversation }) => conversation)).sort(compareText)

describe("on tau-bench's conversations", () => {
  beforeEach(({ skip }) => needsShared(skip))

  test('the policy gives the counts in its README, and enforce stops the same calls', async () => {
    const { findings, stopped, notChecked } = await checkConversations(readTranscripts([FILE]), {
      rules: RULES,
      tools,
      replay: (ledger) => replayThrough(enforce(RULES), selectPack([]), ledger, true),
    })
    expect(notChecked).toEqual([])
    const byId = conversations()
    const page = prose('examples/airline/README.md')
    const rowOf = (title, found) => {
      const passed = namesIn(found).filter((id) => byId.get(id).taskDone)
      return `| ${title} | ${namesIn(found).length} | ${passed.length} |`
    }
    for (const name of uniq(findings.map(({ rule }) => rule)))
      expect(page).toContain(
        rowOf(
          name,
          findings.filter(({ rule }) => rule === name),
        ),
      )
    expect(page).toContain(rowOf(`Any of the ${RULES.length}`, findings))
    expect(prose('README.md')).toContain(
      `${RULES.length} rules, and they flag ${namesIn(findings).length} of`,
    )
    expect(namesIn(stopped)).toEqual(namesIn(findings.filter(({ tool }) => tool)))
  })

  test("the README's first example is real", async () => {
    const readme = readFileSync('README.md', 'utf8')
    const rules = await loadRules(parse(/```ya?ml\n([^`]*)/.exec(readme)[1]), { tools })
    const { findings } = await checkConversations(readTranscripts([FILE]), { rules })
    const [{ conversation, turn, why }] = findings
    expect(readme).toContain(`broken in ${namesIn(findings).length} conversations`)
    expect(readme).toContain(`${conversation}, turn ${turn}`)
    expect(readme).toContain(why)
  })

  // consent.jsonl is model-labelled, by a model that had not seen the code.
  test('confirmed does no worse on the held-out tasks than the docs say', () => {
    const byId = conversations()
    const heldOut = linesOf(readFileSync('test/rules/consent.jsonl')).filter(
      ({ conversation }) => Number(/\d+/.exec(conversation)) % 2 === 1,
    )
    const yeses = heldOut.filter(({ conversation, message }) => {
      const earlier = byId.get(conversation).messages.slice(0, message + 1)
      const { content } = earlier.pop()
      const replies = takeRightWhile(earlier, ({ role }) => role !== 'user')
        .filter(({ role }) => role === 'assistant')
        .map((reply) => reply.content)
      return isConsent(content, true, compact(replies).join('\n'))
    })
    const all = countBy(heldOut, ({ label }) => label)
    // One of the first five misses has been mended since.
    expect(countBy(yeses, ({ label }) => label)).toEqual({ yes: 49, changed: 1, other: 5 })
    expectInDocs(['A yes', `48 of ${all.yes}`])
    expectInDocs(['A refusal or a question', `0 of ${all.refusal + all.question}`])
    expectInDocs(['A yes with a change or a question in it', `1 of ${all.changed}`])
  })
})

const flights = [{ flight_number: 'F1', date: '2024-05-20' }]
const person = { first_name: 'A', last_name: 'B', dob: '1990-01-01' }
const result = (value) => ({ result: JSON.stringify(value) })
const LOOKED = [
  {
    ...called('get_user_details', { user_id: 'u1' }),
    ...result({ membership: 'regular', payment_methods: { gift_card_1: {} } }),
  },
  {
    ...called('get_reservation_details', { reservation_id: 'R1' }),
    ...result({
      cabin: 'economy',
      insurance: 'no',
      flights,
      passengers: [person],
      total_baggages: 1,
      created_at: '2024-05-15T01:00:00',
    }),
  },
]
const book = (more) =>
  called('book_reservation', {
    user_id: 'u1',
    cabin: 'economy',
    flights,
    passengers: [person],
    payment_methods: [{ payment_id: 'gift_card_1' }],
    total_baggages: 2,
    nonfree_baggages: 1,
    ...more,
  })
const change = (tool, more) => called(tool, { reservation_id: 'R1', ...more })
const certificate = (amount) => called('send_certificate', { user_id: 'u1', amount })

test.for<[LedgerEvent, string?]>([
  [book({}), undefined],
  [change('cancel_reservation'), undefined],
  [book({ user_id: 'u2' }), 'Look the customer up'],
  [change('cancel_reservation', { reservation_id: 'R2' }), 'Read a booking'],
  [change('cancel_reservation', { reservation_id: 'R2' }), 'Touch only'],
  [book({ flights: [{ flight_number: 'F2' }] }), 'Sell only'],
  [said('Your trip has been booked.'), 'Say that'],
  [book({ passengers: Array(6).fill(person) }), 'At most five'],
  [book({ passengers: [{ ...person, dob: '' }] }), 'Each passenger'],
  [change('update_reservation_baggages', { total_baggages: 0 }), 'Bags are never'],
  [change('update_reservation_passengers', { passengers: [] }), 'The number of'],
  [certificate(100), 'No certificate'],
  [certificate(75), 'A certificate is'],
])('a rule that no logged conversation breaks can be broken: case %#', ([act, start]) => {
  const broken = findBreaks(ledgerOf('Yes, R1 or my other one.', ...LOOKED, act), RULES)
  const names = broken.map(({ rule }) => rule)
  // With no name given, nothing may be broken.
  expect(names.filter((name) => name.startsWith(start ?? ''))).toHaveLength(start ? 1 : 0)
})
