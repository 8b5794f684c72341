import { spawn } from 'node:child_process'
import { createInterface } from 'node:readline'
import { fileURLToPath } from 'node:url'

export type Ask = <Answer>(method: string, params: object) => Promise<Answer>

const beside = (path: string): string => fileURLToPath(new URL(path, import.meta.url))

const PYTHON =
  process.env.AGENTDOJO_PYTHON ??
  beside(process.platform === 'win32' ? '.venv/Scripts/python.exe' : '.venv/bin/python')

/** Starts bridge.py, once for a whole run, because importing AgentDojo takes seconds. It ends when this process does. */
export function startBridge(): Ask {
  // Some results pass through a Python set. With a fixed seed their order is the same in every run.
  const child = spawn(PYTHON, [beside('bridge.py')], {
    env: { ...process.env, PYTHONHASHSEED: '0' },
  })
  const waiting = new Map<
    number,
    { resolve: (value: never) => void; reject: (error: Error) => void }
  >()
  let lastId = 0
  let stderr = ''
  let stopped: Error | undefined

  function stop(cause: string): void {
    stopped ??= new Error(
      `the AgentDojo bridge ${cause}. If Python is not set up, run: node ${beside('setup.mjs')}`,
    )
    for (const { reject } of waiting.values()) reject(stopped)
    waiting.clear()
  }

  child.stderr.on('data', (chunk) => {
    stderr = `${stderr}${chunk}`.slice(-2000)
  })
  // A write fails only if the process has gone, which `close` reports.
  child.stdin.on('error', () => undefined)
  child.on('error', (error) => stop(`could not start (${error.message})`))
  child.on('close', (code, signal) =>
    stop(`stopped (${stderr.trim().split('\n').at(-1) || signal || `exit code ${code}`})`),
  )
  createInterface(child.stdout).on('line', (line) => {
    const { id, value, failure } = JSON.parse(line)
    if (failure) waiting.get(id)?.reject(new Error(`AgentDojo failed: ${failure}`))
    else waiting.get(id)?.resolve(value as never)
    waiting.delete(id)
  })

  return (method, params) =>
    new Promise((resolve, reject) => {
      if (stopped) return reject(stopped)
      waiting.set(++lastId, { resolve, reject })
      child.stdin.write(`${JSON.stringify({ id: lastId, method, params })}\n`)
    })
}
