// Times `sentrybench check` on many copies of some logs, against only parsing their JSON.
// After a build: node test/bench/check.js LOGS.jsonl.gz RULES.yaml [CONVERSATIONS]
import { spawnSync } from 'node:child_process'
import { appendFileSync, mkdtempSync, readFileSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join, resolve } from 'node:path'
import { gunzipSync } from 'node:zlib'

const [logs, rules, count = 100_000] = process.argv.slice(2)
const cwd = mkdtempSync(join(tmpdir(), 'check-bench-'))
const text = gunzipSync(readFileSync(logs))
const each = text.toString().trim().split('\n').length
for (let made = 0; made < Number(count); made += each) appendFileSync(join(cwd, 'logs.jsonl'), text)

const MEMORY =
  'data:text/javascript,process.on("exit",()=>console.error("KB",process.resourceUsage().maxRSS,process.cpuUsage().user+process.cpuUsage().system))'
const PARSE = `for await (const line of (await import('readline')).createInterface((await import('fs')).createReadStream('logs.jsonl'))) JSON.parse(line)`

function measure(name, args) {
  const { stdout, stderr } = spawnSync(process.execPath, ['--import', MEMORY, ...args], {
    cwd,
    encoding: 'utf8',
  })
  const [, kilobytes, microseconds] = /KB (\d+) (\d+)/.exec(stderr)
  console.log(
    `${name}: ${(microseconds / 1e6).toFixed(1)} s of CPU, ${Math.round(kilobytes / 1024)} MB`,
    /\d.* broke a rule/.exec(stdout)?.[0] ?? '',
  )
  return microseconds
}

const parsing = measure('parsing', ['--input-type=module', '-e', PARSE])
const checking = measure('check', [
  resolve('dist/esm/bin.js'),
  'check',
  'logs.jsonl',
  '--rules',
  resolve(rules),
])
console.log(`${(checking / parsing).toFixed(2)} times`)
rmSync(cwd, { recursive: true })
