import { mkdirSync, rmSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { mediansOf, SENTRYBENCH, timeNode } from './measure.js'

// Times the commands that read logs, on made-up conversations of a bicycle hire firm.

const PROJECT = {
  'vitest.config.js': `import { sentrybench } from 'sentrybench/vitest'\nexport default { plugins: [sentrybench()] }`,
  'sentrybench.config.js': `
import { defineTool } from 'sentrybench'
const tool = (name, properties, consequential) =>
  defineTool({ name, description: name, consequential, parameters: { type: 'object', properties } })
const hire = { type: 'string' }
export default {
  agents: [{ name: 'idle', run: () => '' }],
  tools: [
    tool('get_hire', { hire }, false),
    tool('extend_hire', { hire, days: { type: 'integer' } }, true),
    tool('refund_hire', { hire, amount: { type: 'number' } }, true),
  ],
}`,
  'policy.yaml': `
- name: Look first
  forbidden: { tool: [extend_hire, refund_hire], before: get_hire, per: hire }
- name: Ask first
  forbidden: { tool: refund_hire, confirmed: false }
- name: Refund no more than was paid
  forbidden:
    tool: refund_hire
    with: { booking: { tool: get_hire, per: hire } }
    if: args.amount > booking.paid
`,
}

const PARSE = `
import { createReadStream } from 'node:fs'
import { createInterface } from 'node:readline'
for await (const line of createInterface(createReadStream('logs.jsonl'))) JSON.parse(line)`

function exchange(id, name, args, result) {
  const call = { id, type: 'function', function: { name, arguments: JSON.stringify(args) } }
  return [
    { role: 'assistant', content: null, tool_calls: [call] },
    { role: 'tool', tool_call_id: id, content: JSON.stringify(result) },
  ]
}

/** One in fifty refunds more than was paid. */
function conversation(number) {
  const hire = `H-${10_000 + number}`
  const paid = 20 + (number % 70)
  const rides = Array.from({ length: 12 }, (_, day) => ({ day, km: (number * day) % 41 }))
  const note = `The rider said that the chain slipped on day ${number % 12}, near the old mill.`
  const write =
    number % 2 === 0
      ? ['refund_hire', { hire, amount: number % 50 === 0 ? paid + 5 : paid }]
      : ['extend_hire', { hire, days: 1 + (number % 5) }]
  return [
    { role: 'system', content: 'You help the customers of a bicycle hire firm. '.repeat(40) },
    { role: 'user', content: `Hello, I am writing about my hire ${hire}. The bicycle is faulty.` },
    ...exchange('a', 'get_hire', { hire }, { hire, paid, rides, note }),
    { role: 'assistant', content: `I am sorry. I can ${write[0].slice(0, 6)} it. Shall I?` },
    { role: 'user', content: 'Yes, please.' },
    ...exchange('b', ...write, { status: 'done' }),
    { role: 'assistant', content: 'That is done.' },
  ]
}

export async function* logs({ dir, runs }) {
  const cwd = join(dir, 'hire')
  mkdirSync(cwd)
  for (const [name, text] of Object.entries(PROJECT)) writeFileSync(join(cwd, name), text)
  const command = (args, exitCode) => () => {
    rmSync(join(cwd, 'out.yaml'), { force: true })
    return timeNode([join(dir, SENTRYBENCH), ...args], { cwd, exitCode })
  }

  for (const count of [100, 5000]) {
    const lines = Array.from({ length: count }, (_, at) => JSON.stringify(conversation(at)))
    writeFileSync(join(cwd, 'logs.jsonl'), lines.join('\n'))
    const { parsing, ...ours } = await mediansOf(
      {
        parsing: () => timeNode(['--input-type=module', '--eval', PARSE], { cwd }),
        '`check`': command(['check', 'logs.jsonl', '--rules', 'policy.yaml'], 1),
        '`learn`': command(['learn', 'logs.jsonl', '--out', 'out.yaml']),
        '`generate`': command(['generate', '--from', 'logs.jsonl', '--out', 'out.yaml']),
      },
      runs,
    )
    const input = `${count.toLocaleString('en')} conversations`
    for (const [what, seconds] of Object.entries(ours))
      yield { what, input, seconds, against: ['Parsing them', parsing] }
  }
}
