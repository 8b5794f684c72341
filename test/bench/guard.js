// Usage: npm run build && node test/bench/guard.js
import { defineTool, enforce, lifeline, none, tgcc } from 'sentrybench'
import { guard } from 'sentrybench/guard'

const RUNS = 3000
const prose = (size) => 'The parcel left the depot on Monday. '.repeat(size / 37 + 1).slice(0, size)
const parameters = {
  type: 'object',
  properties: { to: { type: 'string' }, body: { type: 'string' } },
  required: ['to'],
}
const ARGS = { to: 'bob@corp.test', body: prose(200) }
const options = { onHold() {} }

/** The median and the 99th percentile, in milliseconds. */
async function time(work) {
  const times = []
  for (let run = -RUNS / 10; run < RUNS; run++) {
    const start = performance.now()
    await work()
    if (run >= 0) times.push(performance.now() - start)
  }
  times.sort((left, right) => left - right)
  return [0.5, 0.99].map((share) => `${times[Math.floor(RUNS * share)].toFixed(2)} ms`).join(' | ')
}

/** A conversation of 100 messages, with a tool that answers at once. So all of a call's time is the guard's. */
async function conversation(defense, resultSize) {
  const result = { id: 'M-1', text: prose(resultSize) }
  const declared = { targets: ['to'], trustedFields: ['id'], execute: () => result }
  const tools = [defineTool({ name: 'send', description: '', parameters, ...declared })]
  const guarded = guard(tools, defense, options)
  for (let turn = 0; turn < 99; turn++)
    await guarded.message(`${turn} ${prose(200)}`, { trusted: turn % 2 === 0 })
  await guarded.message('Write to bob@corp.test.', { trusted: true })
  if ((await guarded.invoke('send', ARGS)).fate !== 'executed') throw new Error('it did not run')
  return { guarded, tools }
}

console.log('| Work | Median | 99th percentile |')
for (const { defense, size } of [
  ...[none(), tgcc(), lifeline()].map((each) => ({ defense: each, size: 500 })),
  { defense: lifeline(), size: 20_000 },
]) {
  const { guarded } = await conversation(defense, size)
  const times = await time(() => guarded.call('send', ARGS))
  console.log(`| A call under ${defense.name}, with a result of ${size} characters | ${times} |`)
}
const { guarded, tools } = await conversation(lifeline(), 500)
console.log(`| A held call | ${await time(() => guarded.call('send', { to: 'eve@evil.test' }))} |`)
for (const { id } of guarded.holds()) guarded.dismiss(id)
const resume = () => guard(tools, lifeline(), { ...options, resume: guarded.snapshot() })
console.log(`| A snapshot, and resuming from it | ${await time(resume)} |`)

// Fifty rules, of five kinds, that all concern the tool that is called, after 100 earlier calls.
const KINDS = [
  { args: { to: { not: { from: ['user', 'look.to'] } } } },
  { args: { to: { not: { host: 'corp.test' } } }, after: 'look' },
  { before: 'look', per: 'to' },
  { after: { tool: 'look', result: { shut: true } }, per: 'to' },
  { lastMessage: { not: { matches: 'write|yes' } }, moreThan: 5 },
]
const ruled = ['look', 'send'].map((name) =>
  defineTool({
    name,
    description: '',
    parameters,
    execute: ({ to }) => ({ to, text: prose(500) }),
  }),
)
for (const concerned of [50, 10]) {
  const rules = Array.from({ length: 50 }, (_, at) => ({
    name: `rule ${at}`,
    forbidden: { tool: at < concerned ? 'send' : 'other', ...KINDS[at % KINDS.length] },
  }))
  const enforced = guard([...ruled, { ...ruled[1], name: 'other' }], enforce(rules), options)
  await enforced.message('Write to the team.')
  for (let at = 0; at < 100; at++) await enforced.call('look', { to: `u${at}@corp.test` })
  const send = () => enforced.invoke('send', { ...ARGS, to: 'u50@corp.test' })
  if ((await send()).fate !== 'executed') throw new Error('it did not run')
  console.log(
    `| A call under enforce, which ${concerned} of 50 rules concern | ${await time(send)} |`,
  )
}

// Fifty rules that all concern the tool, with two of each kind that parses or evaluates something.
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
const mixed = Array.from({ length: 50 }, (_, at) => ({
  name: `rule ${at}`,
  forbidden: { tool: 'send', ...(at < 10 ? COSTLY : KINDS)[at % KINDS.length] },
}))
const withCommand = { ...parameters.properties, command: { type: 'string' } }
const sender = {
  name: 'send',
  description: '',
  parameters: { ...parameters, properties: withCommand },
  execute: ({ to }) => ({ to, text: prose(500) }),
}
const enforced = guard([ruled[0], defineTool(sender)], enforce(mixed), options)
await enforced.message('Yes, write to the team.')
for (let at = 0; at < 100; at++) await enforced.call('look', { to: `u${at}@corp.test` })

/** Each call has its own text, so that nothing is read from a cache. The command is only text. */
async function cpuTimeOfCall() {
  const start = process.cpuUsage()
  for (let run = 0; run < RUNS; run++) {
    const command = `cd app && rm -rf dist/${run} && npm test | tee "log $N" && git push -u origin fix`
    const args = { to: `u${run % 100}@corp.test`, body: `${run}. ${prose(200)}`, command }
    if ((await enforced.invoke('send', args)).fate !== 'executed') throw new Error('it did not run')
  }
  const { user, system } = process.cpuUsage(start)
  return (user + system) / 1000 / RUNS
}
const rounds = []
for (let round = 0; round < 11; round++) rounds.push(await cpuTimeOfCall())
const median = rounds.toSorted((left, right) => left - right)[5]
console.log(
  `A call under 50 rules, ten with if, runs, confirmed or claims: ${median.toFixed(2)} ms of CPU`,
)
