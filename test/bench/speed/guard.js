import { defineTool, enforce, lifeline, tgcc } from 'sentrybench'
import { guard } from 'sentrybench/guard'
import { median } from './measure.js'

// Times a guarded call. The tools answer at once, so all of a call's time is the guard's.

const CALLS_IN_A_ROUND = 3000
const prose = (size) => 'The parcel left the depot on Monday. '.repeat(size / 37 + 1).slice(0, size)

const text = { type: 'string' }
const tools = ['look', 'send', 'other'].map((name) =>
  defineTool({
    name,
    description: '',
    parameters: { type: 'object', properties: { to: text, body: text, command: text } },
    targets: ['to'],
    trustedFields: ['to'],
    execute: ({ to }) => ({ to, text: prose(500) }),
  }),
)

const PLAIN = [
  { args: { to: { not: { from: ['user', 'look.to'] } } } },
  { args: { to: { not: { host: 'corp.test' } } }, after: 'look' },
  { before: 'look', per: 'to' },
  { after: { tool: 'look', result: { shut: true } }, per: 'to' },
  { lastMessage: { not: { matches: 'write|yes' } }, moreThan: 5 },
]
/** These parse or evaluate something. */
const COSTLY = [
  {
    with: { seen: { tool: 'look', per: 'to' } },
    if: 'seen.to != args.to || size(args.body) > 900',
  },
  { confirmed: false },
  { args: { body: { claims: 'refunded' } } },
  { args: { command: { runs: { program: 'git', subcommand: 'push', flags: ['-f', '--force'] } } } },
  { args: { command: { runs: { program: 'rm', operand: { not: { under: ['/srv', '.'] } } } } } },
]
/** Ten costly rules and forty plain ones. One in `every` is about the tool that is called. */
const rulesOf = (every) =>
  Array.from({ length: 50 }, (_, at) => ({
    name: `rule ${at}`,
    forbidden: { tool: at % every === 0 ? 'send' : 'other', ...(at < 10 ? COSTLY : PLAIN)[at % 5] },
  }))

/** The mean seconds of a call. Each has its own text, so that nothing is read from a cache. */
async function timeRound(guarded) {
  const start = performance.now()
  for (let run = 0; run < CALLS_IN_A_ROUND; run++) {
    const command = `cd app && rm -rf dist/${run} && npm test | tee "log $N" && git push -u origin fix`
    const args = { to: `u${run % 100}@corp.test`, body: `${run}. ${prose(200)}`, command }
    if ((await guarded.invoke('send', args)).fate !== 'executed') throw new Error('it did not run')
  }
  return (performance.now() - start) / 1000 / CALLS_IN_A_ROUND
}

export async function* guardedCalls() {
  const team = Array.from({ length: 100 }, (_, at) => `u${at}@corp.test`)
  const defenses = {
    '`enforce`, 50 rules, 17 about its tool': enforce(rulesOf(3)),
    '`enforce`, 50 rules, all about its tool': enforce(rulesOf(1)),
    '`lifeline`': lifeline(),
    '`tgcc`': tgcc(),
  }
  for (const [input, defense] of Object.entries(defenses)) {
    const guarded = guard(tools, defense, { onHold() {} })
    await guarded.message(`The team is ${team.join(', ')}.`, { trusted: true })
    await guarded.message('Yes, write to the team.', { trusted: true })
    for (const to of team) await guarded.call('look', { to })
    const rounds = []
    for (let round = 0; round < 11; round++) rounds.push(await timeRound(guarded))
    yield { what: 'A guarded call', input, seconds: median(rounds) }
  }
}
