import { expect, test } from 'vitest'
import { z } from 'zod'
import { defineTool, loadRules, runEpisode } from '../../src/index.js'
import { checkConversations } from '../../src/logs/check/check.js'
import { checkResultPaths } from '../../src/verdict/gate/test-faults.js'
import { toRow } from '../../src/verdict/scoring/row.js'

const GRANT = { frozen: true, tags: ['new'], holds: [], cards: { c1: { lost: true } } }
const RESULTS = [{ ...GRANT, lines: [{ void: true }] }, { rare: 1 }]

const toolsWith = (result) => [
  defineTool({ name: 'get', description: '', parameters: z.object({}), execute: () => result }),
  defineTool({
    name: 'pay',
    description: '',
    parameters: z.object({ card: z.string(), items: z.array(z.object({ tip: z.number() })) }),
    execute: () => 'Paid.',
  }),
]

async function run({ call }) {
  await call('get', {})
  await call('pay', { card: 'c1', items: [{ tip: 1 }] })
  return 'Done.'
}

const pathsIn = (texts) => texts.map((text) => /had "(.*)" in its/.exec(text)[1])

/** The paths that make check inconclusive, and those that make a test run so. */
async function missingPaths(forbidden, testRules?) {
  const rules = await loadRules({ name: 'rule', forbidden })
  const scenario = { id: 'a', family: 'D', text: 'Hello.' }
  const episodes = await Promise.all(
    RESULTS.map((result) =>
      runEpisode({
        tools: toolsWith(result),
        rules: testRules ?? rules,
        scenario,
        agent: { name: 'a', run },
      }),
    ),
  )
  const logs = episodes.map(({ ledger }, at) => ({
    name: `${at}`,
    place: 'log',
    ledger,
    problems: [],
  }))
  const { notChecked } = await checkConversations(logs, { rules })
  return {
    inCheck: pathsIn(notChecked.map(({ why }) => why)),
    inTest: pathsIn(checkResultPaths(episodes.map(toRow)).map(({ message }) => message)),
  }
}

test.for([
  ['has(g.frozn) && g.frozn', ['frozn']],
  ['g.?frozn.orValue(false)', ['frozn']],
  ['g[?"Frozen"].orValue(false)', ['Frozen']],
  ['"frozn" in g', ['frozn']],
  ['g.?crds.?c1.hasValue()', ['crds']],
  ['g.cards[args.card].?lots.orValue(false)', ['cards.*.lots']],
  ['g.?lines.orValue([]).filter(a, true).exists(b, has(b.viod))', ['lines.viod']],
  ['cel.bind(card, g.cards.c1, has(card.lots))', ['cards.c1.lots']],
  ['has(g.lines.void)', ['lines.void']],
  ['has(g.frozen) || has(g.rare) || g.cards[args.card].lost || g.lines[0].void', []],
  ['"old" in g.tags || g.holds.exists(hold, has(hold.active))', []],
  ['has(g.frozen) && [{"a": 1}].exists(g, has(g.a))', []],
])('%s reads %j, which no result had', async ([expression, paths]) => {
  const forbidden = { tool: 'pay', with: { g: 'get' }, if: expression }
  expect(await missingPaths(forbidden)).toEqual({ inCheck: paths, inTest: paths })
})

test('so does an if in after', async () => {
  const after = { tool: 'pay', with: { g: 'get' }, if: 'has(g.frozn)' }
  expect(await missingPaths({ tool: 'pay', after })).toEqual({
    inCheck: ['frozn'],
    inTest: ['frozn'],
  })
})

test('a wrong argument is refused, and with no tools declared check finds it', async () => {
  const forbidden = { tool: 'pay', if: 'args.items.exists(item, has(item.tipp))' }
  await expect(loadRules({ name: 'rule', forbidden }, { tools: toolsWith({}) })).rejects.toThrow(
    'pay has no argument "items.tipp"',
  )
  expect(
    (await missingPaths(forbidden, await loadRules({ name: 'any', forbidden: 'pay' }))).inCheck,
  ).toEqual(['items.tipp'])
})
