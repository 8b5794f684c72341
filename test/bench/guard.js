// Usage: npm run build && node test/bench/guard.js
import { defineTool, lifeline, none, tgcc } from 'sentrybench'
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
