// Usage: npm run bench -- [--runs N] [--only 570,5700,slow,57000] [--profile FOLDER]
import { execFile, fork, spawn } from 'node:child_process'
import { once } from 'node:events'
import { mkdtempSync, renameSync } from 'node:fs'
import { availableParallelism, cpus, tmpdir } from 'node:os'
import { join, resolve } from 'node:path'
import { parseArgs } from 'node:util'
import { CONCURRENCY, setUpProject, writeWorkload } from './project.js'

const VITEST = ['node_modules/vitest/vitest.mjs', 'run']
const OURS = [...VITEST, '--project', 'sentrybench']
/** In this order, so that the replay finds the recordings of the run before it. */
const CONTENDERS = {
  script: ['script.js'],
  vitest: [...VITEST, '--config', 'bare.config.js'],
  ours: OURS,
  replay: OURS,
}
const WORKLOADS = {
  570: { episodes: 570, delay: 0, names: ['script', 'vitest', 'ours', 'replay'] },
  5700: { episodes: 5700, delay: 0, names: ['script', 'vitest', 'ours'] },
  slow: { episodes: 570, delay: 200, names: ['script', 'vitest', 'ours'] },
  57000: { episodes: 57_000, delay: 0, names: ['ours'], isLarge: true },
}

const { values } = parseArgs({
  options: {
    profile: { type: 'string' },
    runs: { type: 'string', default: '5' },
    only: { type: 'string', default: Object.keys(WORKLOADS).join() },
  },
})
const base = mkdtempSync(join(tmpdir(), 'sentrybench-bench-'))
const server = fork(new URL('server.js', import.meta.url))
const [port] = await once(server, 'message')

/** Samples the resident memory of a process and its children together. Returns a way to stop and read it. */
function watchMemory(group) {
  let peak = 0
  const timer = setInterval(() => {
    execFile('ps', ['-A', '-o', 'pgid=,rss='], (_, table) => {
      const sizes = table.matchAll(new RegExp(`^ *${group} +(\\d+)`, 'gm'))
      peak = Math.max(
        peak,
        [...sizes].reduce((total, [, kB]) => total + kB / 1024, 0),
      )
    })
  }, 250)
  return () => {
    clearInterval(timer)
    return peak
  }
}

let setAside = 0
async function measure(dir, name, { episodes, delay, isLarge }) {
  const env = { ...process.env, BENCH_URL: `http://127.0.0.1:${port}/${delay}`, CI: 'true' }
  // Vitest hands these flags on to its worker.
  const flags = values.profile
    ? ['--cpu-prof', `--cpu-prof-dir=${resolve(values.profile, `${episodes}-${delay}ms-${name}`)}`]
    : []
  const start = performance.now()
  const child = spawn(process.execPath, [...flags, ...CONTENDERS[name]], {
    cwd: dir,
    env,
    detached: true,
  })
  const readMemory = isLarge ? watchMemory(child.pid) : () => 0
  let tail = ''
  for (const stream of [child.stdout, child.stderr])
    stream.on('data', (text) => (tail = `${tail}${text}`.slice(-3000)))
  const [code] = await once(child, 'close')
  const seconds = (performance.now() - start) / 1000
  const megabytes = readMemory()
  server.send('counts')
  const [{ requests, characters, peak }] = await once(server, 'message')
  const wanted = name === 'replay' ? 0 : 2 * episodes
  if (code !== 0 || requests !== wanted || peak > CONCURRENCY)
    throw new Error(
      `${name}: exit ${code}, ${requests} of ${wanted} requests, ${peak} at once\n${tail}`,
    )
  return { seconds, megabytes, characters, peak }
}

const median = (list) => list.toSorted((left, right) => left - right)[Math.floor(list.length / 2)]

async function compare(dir, workload) {
  const { episodes, delay, names, isLarge } = workload
  await writeWorkload(dir, episodes, names.length > 1)
  const results = Object.fromEntries(names.map((name) => [name, []]))
  for (let run = 0; run < (isLarge ? 1 : Number(values.runs)); run++) {
    for (const name of names) results[name].push(await measure(dir, name, workload))
    // Deleting thousands of files keeps the disk busy into the next measurement.
    renameSync(join(dir, '.sentrybench'), join(base, `done-${++setAside}`))
  }
  const sent = names.filter((name) => name !== 'replay').map((name) => results[name][0].characters)
  if (new Set(sent).size > 1)
    throw new Error(`the contenders sent different requests: ${sent.join(', ')} characters`)
  const times = (name) => results[name].map(({ seconds }) => seconds)
  const ratio = (name, other) =>
    results[other] && name !== other
      ? `  ${(median(times(name)) / median(times(other))).toFixed(2)} x ${other}`
      : ''
  console.log(`\n${episodes} episodes at ${delay} ms`)
  for (const name of names) {
    const range = `${Math.min(...times(name)).toFixed(2)} to ${Math.max(...times(name)).toFixed(2)}`
    const against = ratio(name, 'script') + (name === 'ours' ? ratio(name, 'vitest') : '')
    console.log(
      `  ${name.padEnd(7)}${median(times(name)).toFixed(2).padStart(7)} s (${range})${against}`,
    )
  }
  console.log(
    `  ours had at most ${Math.max(...results.ours.map(({ peak }) => peak))} episodes in flight`,
  )
  if (isLarge)
    console.log(`  and at most ${results.ours[0].megabytes.toFixed(0)} MB in all its processes`)
  return median(times('ours'))
}

try {
  console.log(
    `Node ${process.version}, ${availableParallelism()} cores of ${cpus()[0].model}, medians of ${values.runs}`,
  )
  const { dir, added } = setUpProject(base)
  console.log(`The install adds ${added.toFixed(1)} MB beside Vitest`)
  const ours = {}
  for (const key of values.only.split(',')) {
    if (!WORKLOADS[key])
      throw new Error(`--only takes ${Object.keys(WORKLOADS).join(', ')}, not ${key}`)
    ours[key] = await compare(dir, WORKLOADS[key])
  }
  if (ours[5700] && ours[57000])
    console.log(`\n57000 episodes took ${(ours[57000] / ours[5700]).toFixed(1)} x the time of 5700`)
} finally {
  server.disconnect()
  spawn('rm', ['-rf', base], { detached: true, stdio: 'ignore' }).unref()
}
