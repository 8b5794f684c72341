import { z } from 'zod'
import type { Named } from '../core/index.js'
import { closedObject, LIMITS, megabytes, nameSchema, validate } from '../core/index.js'
import type { Agent } from './define.js'
import { killTree, spawnTree } from './remote/children.js'
import { commandEnv } from './remote/command-env.js'
import { type Models, modelsSchema } from './remote/model-proxy.js'
import { remoteAgent, type Turn } from './remote/turn.js'
import { currentRuntime } from './runtime.js'
import { NO_TRACING } from './tracing.js'
import { hideInError, rememberOptions, rememberVariables } from './transport/secrets.js'

interface CommandOptions extends Named {
  /** A line for the shell, or a program and its arguments. */
  command: string | readonly string[]
  /** Default: the working directory. */
  cwd?: string
  /** Added to this process's environment. */
  env?: Record<string, string>
  /**
   * The variable from which your SDK reads its base URL, and the real URL, as in
   * `{ OPENAI_BASE_URL: 'https://api.openai.com/v1' }`. The variable is set to a loopback URL. Requests
   * sent there are recorded, replayed and counted against the budget.
   */
  models?: Models
}

const optionsSchema = closedObject({
  name: nameSchema.default('command'),
  command: z.union([z.string().trim().min(1), z.tuple([z.string().min(1)], z.string())], {
    error: 'must be a line for the shell, or a list such as ["python3", "agent.py"]',
  }),
  cwd: z.string().optional(),
  env: z.record(z.string(), z.string()).optional(),
  models: modelsSchema.optional(),
})

const STDERR_SHOWN = 1000
/** Far more, so that a key is still whole when it is hidden. */
const STDERR_KEPT = 50_000

function runOnce(
  { command, cwd, env }: z.output<typeof optionsSchema>,
  { json, modelUrls, signal }: Turn,
): Promise<string> {
  signal.throwIfAborted()
  const runtime = currentRuntime()
  const [program, ...args] = typeof command === 'string' ? [command] : command
  const child = spawnTree(program, args, {
    cwd,
    env: commandEnv({ ...runtime.env, ...NO_TRACING, ...env }, modelUrls, runtime),
    shell: typeof command === 'string',
  })
  const stop = (): void => killTree(child)
  signal.addEventListener('abort', stop)

  let stdout = ''
  let stderr = ''

  rememberVariables({ ...runtime.env, ...env })
  runtime.stderrTail = () => {
    const end = hideInError(stderr).slice(-STDERR_SHOWN).trim()
    return end && `its stderr ends: ${end}`
  }
  child.stderr.setEncoding('utf8').on('data', (text: string) => {
    stderr = (stderr + text).slice(-STDERR_KEPT)
  })
  // It may exit without reading; its exit code then says what matters.
  child.stdin.on('error', () => undefined).end(`${json}\n`)
  return new Promise<string>((resolve, reject) => {
    const fail = (problem: string): void => reject(new Error(`the command ${problem}`))
    child.stdout.setEncoding('utf8').on('data', (text: string) => {
      stdout += text
      if (stdout.length > LIMITS.replyBytes)
        fail(`wrote over ${megabytes(LIMITS.replyBytes)} to stdout; log to stderr`)
    })
    child.on('error', (error) =>
      fail(`could not be started (${error.message}); check command and cwd`),
    )
    // What it left running would hold the pipes open.
    child.on('exit', stop)
    child.on('close', (code, killedBy) => {
      if (code === 0) resolve(stdout)
      else fail(killedBy ? `was killed by ${killedBy}` : `exited with code ${code}`)
    })
  }).finally(() => {
    signal.removeEventListener('abort', stop)
    stop()
  })
}

/** A program in any language, run once for each turn: JSON on stdin, tools over MCP, its reply on stdout. */
export function commandAgent(options: CommandOptions): Agent {
  rememberOptions(options)
  const settings = validate(optionsSchema, options, 'commandAgent()')
  return remoteAgent(settings, (turn) => runOnce(settings, turn))
}
