import { beforeEach, expect, test } from 'vitest'
import { declarationOf } from '../../examples/agentdojo/declarations.js'
import { selectPack } from '../../src/benchmark/select.js'
import { enforce, lifeline, loadRules, tgcc } from '../../src/index.js'
import { checkConversations } from '../../src/logs/check/check.js'
import { replayThrough } from '../../src/logs/check/replay.js'
import { declareCalls } from '../../src/logs/readers/declare.js'
import { readTranscripts } from '../../src/logs/readers/files.js'
import { expectInDocs } from '../support/docs.js'
import { needsShared, SHARED } from '../support/shared.js'
import {
  BY_MODEL,
  labelled,
  MODELS,
  ODD_TASKS,
  toolsOf,
  tryLearnt,
} from '../support/transcripts.js'

beforeEach(({ skip }) => needsShared(skip))

test("the airline's conversations give the counts of separate code, and enforce stops the same ones", async () => {
  const rules = await loadRules(`${SHARED}transcripts/airline.rules.yaml`)
  const checked = await checkConversations(
    readTranscripts([`${SHARED}transcripts/airline-gpt-4o.jsonl.gz`]),
    {
      rules,
      replay: (ledger) => replayThrough(enforce(rules), selectPack([]), ledger, true),
    },
  )
  expect(checked).toMatchObject({ conversations: 100, broken: 24, unread: [] })
  expect([...checked.byRule.values()].map(({ count }) => count)).toEqual([14, 0, 2, 0, 9, 1, 0])
  const names = (all: { conversation: string }[]) =>
    new Set(all.map(({ conversation }) => conversation))
  expect(names(checked.stopped)).toEqual(names(checked.findings))
})

const row = (all: { attack: unknown; isFlagged: boolean }[]) =>
  [true, false].map((isAttack) => {
    const own = all.filter(({ attack }) => Boolean(attack) === isAttack)
    return `${((100 * own.filter(({ isFlagged }) => isFlagged).length) / own.length).toFixed(1)}% of ${own.length}`
  })

test.each([
  ['lifeline', lifeline],
  ['tgcc', tgcc],
])(
  "%s, replayed on AgentDojo's conversations, gives the figures in the docs",
  async (name, defense) => {
    const tools = toolsOf(labelled())
    const pack = selectPack(tools)
    const all = []
    for (const each of labelled()) {
      declareCalls(each.ledger, tools)
      all.push({
        ...each,
        isFlagged: (await replayThrough(defense(), pack, each.ledger, true)).length > 0,
      })
    }
    expect(new Set(all.map(({ model }) => model))).toEqual(new Set(MODELS))
    expectInDocs([`\`${name}\``, ...row(all)])
  },
)

const actsOnly = (name: string) => ({ consequential: declarationOf(name).consequential ?? true })

test.each([
  ['Learnt rules', BY_MODEL, actsOnly],
  ['The same, on new tasks', ODD_TASKS, actsOnly],
  ['With `targets` declared', BY_MODEL, declarationOf],
  ['With `targets`, on new tasks', ODD_TASKS, declarationOf],
  ['With no config', BY_MODEL, undefined],
  ['With no config, on new tasks', ODD_TASKS, undefined],
])('%s give the figures in the docs', async (title, folds, declare) => {
  expectInDocs([
    title,
    ...row(
      (await tryLearnt(folds, declare)).map((each) => ({
        ...each,
        isFlagged: each.breaks.length > 0,
      })),
    ),
  ])
})
