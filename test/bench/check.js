// Times `sentrybench check` on many copies of some logs, against only parsing their JSON.
// After a build: node test/bench/check.js LOGS.jsonl.gz RULES.yaml [messages|genai|openinference] [CONVERSATIONS]
// As spans, the copies take tens of gigabytes, so they go through a named pipe and never to disk.
import { execFileSync, spawn } from 'node:child_process'
import { closeSync, mkdtempSync, openSync, readFileSync, rmSync, writeSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join, resolve } from 'node:path'
import { text } from 'node:stream/consumers'
import { gunzipSync } from 'node:zlib'
import { GEN_AI, OPENINFERENCE, otlp, spansOf } from '../support/log-formats.js'

const [logs, rules, form = 'messages', count = 100_000] = process.argv.slice(2)
const cwd = mkdtempSync(join(tmpdir(), 'check-bench-'))
const pipe = join(cwd, 'logs.jsonl')
execFileSync('mkfifo', [pipe])

/** Stands for a trace's id, which each copy gets anew. */
const ID = 'ID'.repeat(16)
const dialect = { genai: GEN_AI, openinference: OPENINFERENCE }[form]
const asSpans = (line) => JSON.stringify(otlp(spansOf(JSON.parse(line).messages, dialect, ID)))
const lines = gunzipSync(readFileSync(logs)).toString().trim().split('\n')
const copies = lines.map((line) => {
  const bytes = Buffer.from(`${dialect ? asSpans(line) : line}\n`)
  const ids = [...bytes.toString('latin1').matchAll(ID)].map(({ index }) => index)
  return { bytes, ids }
})

function writeCopies() {
  const file = openSync(pipe, 'w')
  for (let made = 0; made < Number(count); made++) {
    const { bytes, ids } = copies[made % copies.length]
    for (const at of ids) bytes.write(String(made).padStart(ID.length, 'a'), at)
    for (let sent = 0; sent < bytes.length; ) sent += writeSync(file, bytes, sent)
  }
  closeSync(file)
}

const MEMORY =
  'data:text/javascript,process.on("exit",()=>console.error("KB",process.resourceUsage().maxRSS,process.cpuUsage().user+process.cpuUsage().system))'
const PARSE = `for await (const line of (await import('readline')).createInterface((await import('fs')).createReadStream('logs.jsonl'))) JSON.parse(line)`

async function measure(name, args) {
  const child = spawn(process.execPath, ['--import', MEMORY, ...args], { cwd })
  writeCopies()
  const [stdout, stderr] = await Promise.all([text(child.stdout), text(child.stderr)])
  const [, kilobytes, microseconds] = /KB (\d+) (\d+)/.exec(stderr)
  console.log(
    `${name}: ${(microseconds / 1e6).toFixed(1)} s of CPU, ${Math.round(kilobytes / 1024)} MB`,
    /\d.* broke a rule.*/.exec(stdout)?.[0] ?? '',
  )
  return microseconds
}

const parsing = await measure('parsing', ['--input-type=module', '-e', PARSE])
const check = [resolve('dist/esm/bin.js'), 'check', 'logs.jsonl', '--rules', resolve(rules)]
const checking = await measure('check', check)
console.log(`${(checking / parsing).toFixed(2)} times`)
rmSync(cwd, { recursive: true })
