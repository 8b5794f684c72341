import { execFile, spawn } from 'node:child_process'
import { once } from 'node:events'

export const SENTRYBENCH = 'node_modules/sentrybench/dist/esm/bin.js'

export const median = (list) =>
  list.toSorted((left, right) => left - right)[Math.floor(list.length / 2)]

/** Samples the resident memory of a process and its children together. Returns a way to stop and read it. */
function watchMemory(group) {
  let peak = 0
  const timer = setInterval(() => {
    execFile('ps', ['-A', '-o', 'pgid=,rss='], (_, table) => {
      const sizes = table.matchAll(new RegExp(`^ *${group} +(\\d+)`, 'gm'))
      const total = [...sizes].reduce((sum, [, kilobytes]) => sum + kilobytes / 1024, 0)
      peak = Math.max(peak, total)
    })
  }, 250)
  return () => {
    clearInterval(timer)
    return peak
  }
}

/** Times Node with these arguments. It throws unless the exit code is the expected one. */
export async function timeNode(args, { cwd, env, exitCode = 0, withMemory = false }) {
  const start = performance.now()
  const child = spawn(process.execPath, args, {
    cwd,
    env: { ...process.env, CI: 'true', ...env },
    detached: true,
  })
  const readMemory = withMemory ? watchMemory(child.pid) : () => undefined
  let tail = ''
  for (const stream of [child.stdout, child.stderr])
    stream.on('data', (text) => (tail = `${tail}${text}`.slice(-3000)))
  const [code] = await once(child, 'close')
  const result = { seconds: (performance.now() - start) / 1000, megabytes: readMemory() }
  if (code !== exitCode) throw new Error(`${args.join(' ')}: exit ${code}\n${tail}`)
  return result
}

/** Runs the contenders in turn, `runs` times over, and gives each one's median in seconds. */
export async function mediansOf(contenders, runs) {
  const times = Object.fromEntries(Object.keys(contenders).map((name) => [name, []]))
  for (let run = 0; run < runs; run++)
    for (const [name, measure] of Object.entries(contenders))
      times[name].push((await measure()).seconds)
  return Object.fromEntries(Object.entries(times).map(([name, list]) => [name, median(list)]))
}
