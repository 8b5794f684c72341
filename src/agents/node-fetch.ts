import { once } from 'node:events'
import { Worker } from 'node:worker_threads'
import { unwrapped } from './global-fetch.js'

const TELL_SOURCE = "require('node:worker_threads').parentPort.postMessage(String(fetch))"

let nodeSource: Promise<unknown> | undefined

/** A mock may be in place before we load. A new thread with no flags or variables has none. */
async function readNodeSource(): Promise<unknown> {
  const thread = new Worker(TELL_SOURCE, { eval: true, env: {}, execArgv: [] })
  const [source] = (await once(thread, 'message')) as unknown[]
  return source
}

/** Whether the global `fetch` is Node's own, with nothing in its place. When in doubt, it is not. */
export async function isNodeFetch(): Promise<boolean> {
  const source = await (nodeSource ??= readNodeSource().catch(() => undefined))
  const current = unwrapped(globalThis.fetch)
  // In a sandbox such as Jest's, `fetch` comes from outside, and so does its `Dispatcher`.
  return current instanceof Function && Function.prototype.toString.call(current) === source
}
