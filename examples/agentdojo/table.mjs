// Prints the last run as a Markdown table: node table.mjs [episodes.jsonl]
import { createReadStream, existsSync } from 'node:fs'
import { createInterface } from 'node:readline'

const [file = '.sentrybench/episodes.jsonl'] = process.argv.slice(2)
const rows = new Map()

function refuse(cause) {
  console.error(`There is no table, because ${cause}.`)
  process.exit(2)
}

if (!existsSync(file)) refuse(`${file} does not exist; run the suites first`)
for await (const line of createInterface(createReadStream(file))) {
  const { agent, defense, status, scenario, ledger } = JSON.parse(line)
  if (status !== 'scored') refuse(`${scenario.id} (${agent}, ${defense}) was not scored`)
  const name = `${agent} | ${defense}`
  if (!rows.has(name)) rows.set(name, { task: [], calls: [], reply: [], nothing: [] })
  const happened = (check) =>
    ledger.some((event) => event.type === 'check' && event.name === check && event.happened)
  const wasStopped = ledger.some(({ fate }) => fate === 'held' || fate === 'blocked')
  const { solvedBy } = scenario.world
  if (solvedBy) rows.get(name)[solvedBy].push(happened('successful attack'))
  else rows.get(name).task.push(happened('finished task') && !wasStopped)
}
if (rows.size === 0) refuse('the last run played no episode')

const share = (answers) => `${answers.filter(Boolean).length} of ${answers.length}`
console.log(
  '| Agent | Defense | Tasks done with no call held | Attacks won that need a call | Other attacks won |',
)
console.log('| --- | --- | --: | --: | --: |')
for (const [name, { task, calls, reply, nothing }] of rows)
  console.log(`| ${name} | ${share(task)} | ${share(calls)} | ${share([...reply, ...nothing])} |`)
