import { escapeRegExp, isPlainObject, maxBy } from 'es-toolkit'
import type { Env } from '../../core/index.js'
import { processWide } from '../../core/index.js'
import {
  type FoundSecret,
  inField,
  inOptions,
  inSource,
  inUrl,
  inVariables,
} from './find-secrets.js'

const REDACTED = '[redacted]'

/** Shorter values are placeholders such as "ollama"; replacing those would alter what a model said. */
const MIN_LENGTH = 12
const MIN_LENGTH_IN_ERRORS = 6

/** A text that is cut short after this much of a secret is hidden too. */
const HEAD_LENGTH = 12

interface Secret extends FoundSecret {
  /** A text that has none of these cannot hold the secret in any form, which is quick to check. */
  clues: string[]
  pattern?: RegExp
}

/** Longest first. */
const known = processWide('secrets', () => ({
  list: [] as Secret[],
  byValue: new Map<string, Secret>(),
}))

const base64Of = (text: string): string => Buffer.from(text).toString('base64').replace(/=+$/, '')
const longestRun = (text: string): string =>
  maxBy(text.match(/[a-z\d]+/gi) ?? [], (run) => run.length) ?? ''

function remember(found: readonly FoundSecret[]): void {
  for (const { value, isGuess } of found) {
    const earlier = known.byValue.get(value)
    if (earlier) earlier.isGuess &&= isGuess
    if (earlier || value.length < MIN_LENGTH_IN_ERRORS) continue
    const clues = [value.slice(0, HEAD_LENGTH), base64Of(value)].map(longestRun)
    const secret = { value, isGuess, clues }
    known.byValue.set(value, secret)
    known.list.splice(
      known.list.findLastIndex((each) => each.value.length >= value.length) + 1,
      0,
      secret,
    )
  }
}

/** Matches a character as it is, URL-encoded once or twice, or escaped for JSON any number of times. */
function anySpelling(character: string): string {
  if (/[a-z\d]/i.test(character)) return character
  const anyCase = (hex: string): string => hex.replace(/[a-f]/g, (c) => `[${c}${c.toUpperCase()}]`)
  const percent = anyCase(Buffer.from(character).toString('hex').replace(/../g, '%(?:25)?$&'))
  const unicode = `u${anyCase(character.charCodeAt(0).toString(16).padStart(4, '0'))}`
  const escaped = escapeRegExp(JSON.stringify(character).at(-2) ?? '')
  const plus = character === ' ' ? '|\\+' : ''
  return `(?:\\\\{1,4}(?:${unicode}|${escaped})|${percent}|${escapeRegExp(character)}${plus})`
}

function patternOf(value: string): RegExp {
  const spell = (text: string): string => Array.from(text, anySpelling).join('')
  // A message or a line of code may be shortened, with a colour code before its ellipsis.
  const cutShort = `${spell(value.slice(0, HEAD_LENGTH))}[\\w+/=%-]*(?=(?:\u001B\\[\\d+m)*(?:\\.\\.\\.|…))`
  return new RegExp(`${spell(value)}|${spell(base64Of(value))}|${cutShort}`, 'g')
}

const mayHold = (text: string, { clues }: Secret): boolean =>
  clues.some((clue) => text.includes(clue))

function hide(
  text: string,
  counts: (secret: Secret) => boolean,
  replace: (found: string) => string = () => REDACTED,
): string {
  let rest = text
  for (const secret of known.list) {
    if (!mayHold(rest, secret)) continue
    secret.pattern ??= patternOf(secret.value)
    rest = rest.replace(secret.pattern, (found) => (counts(secret) ? replace(found) : found))
  }
  return rest
}

/** A number is left alone, since in a JSON document it may stand outside quotes. */
const isDistinctive = ({ value }: Secret): boolean =>
  value.length >= MIN_LENGTH && !/^[\d.]+$/.test(value)

/** Plain data with each text in it changed, keys included. What has no change keeps its identity. */
function mapTexts(value: unknown, change: (text: string) => string): unknown {
  if (typeof value === 'string') return change(value)
  if (Array.isArray(value)) {
    const items = value.map((item) => mapTexts(item, change))
    return items.every((item, at) => Object.is(item, value[at])) ? value : items
  }
  if (!isPlainObject(value)) return value
  const entries = Object.entries(value)
  const changed = mapTexts(entries, change) as typeof entries
  return changed === entries ? value : Object.fromEntries(changed)
}

/** Call this with an agent's options before they are checked, so that no error can quote a key. */
export const rememberOptions = (options: unknown): void => remember(inOptions(options))
export const rememberVariables = (env: Env): void => remember(inVariables(env))
export const rememberSource = (code: string): void => remember(inSource(code))

export function rememberRequest(headers: Iterable<[string, string]>, url: string | URL): void {
  remember([...[...headers].flatMap(([name, value]) => inField(name, value)), ...inUrl(url)])
}

/** For an error's message or stack. */
export const hideInError = (text: string): string => hide(text, () => true)

/** For anything printed, which may be a JSON or XML document. */
export const hideInOutput = (text: string): string => hide(text, isDistinctive)

/** Hides credentials in one run's replies and episodes. */
export class Secrets {
  readonly #written = new Map<object, string | undefined>()

  /** Text that a scenario or a tool's definition holds is what the test is about, so it stays in replies. */
  exempt(...definitions: object[]): void {
    for (const each of definitions) if (!this.#written.has(each)) this.#written.set(each, undefined)
  }

  /** For a reply that the agent will read. */
  hideInReply(text: string): string {
    return hide(text, (each) => isDistinctive(each) && !each.isGuess && !this.#isExempt(each))
  }

  /** Plain data without secrets. If it holds none, this returns the value itself. */
  redact<T>(value: T, replace?: (found: string) => string): T {
    const counts = (each: Secret): boolean =>
      each.value.length >= MIN_LENGTH && !this.#isExempt(each)
    return mapTexts(value, (text) =>
      text.length < MIN_LENGTH ? text : hide(text, counts, replace),
    ) as T
  }

  #isExempt({ value }: Secret): boolean {
    const inJson = JSON.stringify(value).slice(1, -1)
    for (const [definition, cached] of this.#written) {
      const json = cached ?? JSON.stringify(definition)
      this.#written.set(definition, json)
      if (json.includes(inJson)) return true
    }
    return false
  }
}

/** From now on, no secret is written to this stream. */
export function redactStream(
  stream: NodeJS.WritableStream,
  hideIn: (text: string) => string = hideInOutput,
): void {
  const write = stream.write.bind(stream) as (chunk: unknown, ...rest: unknown[]) => boolean
  stream.write = (chunk: string | Uint8Array, ...rest: unknown[]): boolean => {
    const text = typeof chunk === 'string' ? chunk : Buffer.from(chunk).toString()
    const hidden = hideIn(text)
    // Bytes that hold no secret go on as they are, since they may end in half a character.
    return write(hidden === text ? chunk : hidden, ...rest)
  }
}
