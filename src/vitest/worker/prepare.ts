import { readFileSync } from 'node:fs'
import { format, inspect, stripVTControlCharacters } from 'node:util'
import {
  hideInError,
  hideInOutput,
  NO_TRACING,
  redactStream,
  rememberSource,
  rememberVariables,
} from '../../agents/index.js'
import type { Env } from '../../core/index.js'
import { InputError, messageOf, printable } from '../../core/index.js'
import { ERROR_PROJECT, type WorkerSettings } from '../protocol.js'
import { bareError, framesOf } from './bare-error.js'

// Text leaves the worker in episodes, which are redacted as they end, and in the ways that are covered
// here: the console, stdout and stderr, unhandled errors, and an error while the config loads.

const CONSOLE_METHODS = ['log', 'info', 'debug', 'warn', 'error'] as const
const UNHANDLED = ['unhandledRejection', 'uncaughtException'] as const

/** A copy with only a name, a message and a stack. An SDK's error also carries its request, key and all. */
function redactError(error: unknown): Error {
  if (error instanceof InputError)
    return bareError(error.name, hideInError(printable(error.message)))
  const { name = 'Error', stack, cause } = error instanceof Error ? error : ({} as Partial<Error>)
  const message = messageOf(error) + (cause === undefined ? '' : ` (${messageOf(cause)})`)
  // A syntax error quotes the lines around it.
  rememberSource(stripVTControlCharacters(message))
  const frames = framesOf(stack)
  return bareError(hideInError(name), hideInError(message), hideInError(frames))
}

function redactConsole(hide: (text: string) => string): void {
  for (const method of CONSOLE_METHODS) {
    const print = console[method].bind(console)
    console[method] = (...parts: unknown[]): void => print(hide(format(...parts)))
  }
  console.dir = (value: unknown, options): void => console.log(inspect(value, options))
  for (const stream of [process.stdout, process.stderr]) redactStream(stream, hide)
}

/** Vitest ignores an unhandled error while a second listener exists. This one hands it a clean copy. */
function relayUnhandled(clean: (error: unknown) => Error): void {
  const emitter: NodeJS.EventEmitter = process
  for (const event of UNHANDLED) {
    const relay = (error: unknown): void => {
      // A third listener is the user's own, which has dealt with it.
      if (emitter.listenerCount(event) > 2) return
      emitter.off(event, relay)
      emitter.emit(event, clean(error))
      emitter.on(event, relay)
    }
    emitter.on(event, relay)
  }
}

/**
 * Call it before the config loads. `env` is the live environment, to which the config may add keys.
 * Returns the function that cleans an error.
 */
export function prepareWorker(
  { cwd, file, project }: WorkerSettings,
  env: Env,
): (error: unknown) => Error {
  if (cwd) process.chdir(cwd)
  Object.assign(env, NO_TRACING)
  // Vitest's main process has gone, as after a SIGTERM to it alone. Stop before more is spent.
  process.once('disconnect', () => process.kill(process.pid, 'SIGKILL'))

  rememberVariables(env)
  if (file) rememberSource(readFileSync(file, 'utf8'))
  const clean = (error: unknown): Error => {
    rememberVariables(env)
    return redactError(error)
  }
  redactConsole((text) => {
    rememberVariables(env)
    return hideInOutput(text)
  })
  relayUnhandled((error) => Object.assign(clean(error), { [ERROR_PROJECT]: project }))
  return clean
}
