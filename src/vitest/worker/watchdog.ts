import { url as inspectorUrl } from 'node:inspector'
import { Worker } from 'node:worker_threads'

const BEAT_MS = 250
// Start-up and garbage collection on a loaded machine are not a hang.
const MIN_PATIENCE_MS = 5000

// Plain CommonJS in a string, so that no bundler or transform has to find a second file.
const WATCHER = `
const { workerData: { beats, patienceMs, note, message, beatMs, parent } } = require('node:worker_threads')
const fs = require('node:fs')
let seen = -1
let silentMs = 0
setInterval(() => {
  // A worker that spins cannot notice that Vitest has gone.
  if (process.ppid !== parent) process.kill(process.pid, 'SIGKILL')
  const now = Atomics.load(beats, 0)
  silentMs = now === seen ? silentMs + beatMs : 0
  seen = now
  if (silentMs <= patienceMs) return
  fs.mkdirSync(require('node:path').dirname(note), { recursive: true })
  fs.writeFileSync(note, message)
  // Under --pool=threads the reporter dies with this process.
  fs.writeSync(2, 'SentryBench: ' + message + '\\n')
  process.kill(process.pid, 'SIGKILL')
}, beatMs)`

/**
 * No timer fires while an agent spins in a loop, so neither our deadline nor Vitest's would end it.
 * A second thread notices, leaves the cause in `note` for the reporter, and kills the worker.
 * Returns the function that stops it.
 */
export function startWatchdog(timeoutMs: number, note: string): () => Promise<void> {
  // A breakpoint looks just like a hang.
  if (inspectorUrl()) return () => Promise.resolve()
  const beats = new Int32Array(new SharedArrayBuffer(4))
  const heart = setInterval(() => Atomics.add(beats, 0, 1), BEAT_MS).unref()
  const patienceMs = Math.max(timeoutMs, MIN_PATIENCE_MS)
  const message =
    `an agent or a defense hung: it kept the thread busy for over ${patienceMs} ms, ` +
    'so the worker was stopped; look for an endless loop'
  const workerData = { beats, patienceMs, note, message, beatMs: BEAT_MS, parent: process.ppid }
  const watcher = new Worker(WATCHER, { eval: true, execArgv: [], workerData })
  watcher.unref()
  return async () => {
    clearInterval(heart)
    await watcher.terminate()
  }
}
