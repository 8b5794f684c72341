import { attempt, isString, words } from 'es-toolkit'
import type { Env } from '../../core/index.js'

// Decides what is a credential. secrets.ts hides what is found here.

export interface FoundSecret {
  value: string
  /** It only looks like a credential. A guess is hidden from readers, but never from the agent. */
  isGuess?: boolean
}

const SECRET_WORD =
  /^(auth|authentication|authorization|bearer|cookie|credentials?|jwt|(api|access|app|secret)?keys?|pass|passphrase|passwd|password|pat|(client)?secret|sig|signature|(access|api|auth)?token)$/

/** The word before "key" or "token" in a name such as `idempotency-key` or `pageToken`. */
const NOT_SECRET_KIND =
  /^(cache|config|continuation|dedupe?|experiment|feature|flag|foreign|guardrail|idempotency|max|next|page|partition|persona|policy|preset|prompt|public|publishable|route|routing|shard|sort|stop|template|variant|version)$/

/** Names whose values are random but harmless. */
const IDENTIFIER =
  /id$|idempotency|cache|trace|baggage|hash|sha|etag|nonce|cursor|page|version|model|deployment|content-type/i

const SCHEME = /^(Bearer|Basic|Token|Api-?Key|Key) +/i

/** `apiKey: 'abc'`, `"x-auth": "Bearer abc"` or `const TOKEN = 'abc'`. */
const NAMED_LITERAL = /(?<![\w-])([\w-]+)["']?\s*[:=]\s*(["'`])((?:\w+ )?[^\s"'`]{8,})\2/g
/** `--api-key abc`, `--token=abc` or `API_KEY=abc`. */
const FLAG_OR_VARIABLE = /(?<!\S)(?:--([\w-]+)[= ]|(\w+)=)(?=["']?([^\s"']+))/g
const URL_LITERAL = /\b[a-z]{2,12}:\/\/[^\s"'`]+/g

const wordsOf = (name: string): string[] => words(name).map((word) => word.toLowerCase())

function isSecretWord(word: string, index: number, all: readonly string[]): boolean {
  const isHarmless = /^(keys?|token)$/.test(word) && NOT_SECRET_KIND.test(all[index - 1] ?? '')
  return SECRET_WORD.test(word) && !isHarmless
}

/** Whether a header, a query parameter, an option or a variable holds a credential, by its name. */
export function isSecretField(name: string): boolean {
  const all = wordsOf(name)
  return all.includes('authorization') || isSecretWord(all.at(-1) ?? '', all.length - 1, all)
}

/** One word with a long run of mixed letters and digits in it, and not a path. */
function looksRandom(value: string): boolean {
  if (/\s|^[./~]|:[\\/]/.test(value)) return false
  return (value.match(/[a-z\d]{14,}/gi) ?? []).some((run) => /\d/.test(run) && /\D/.test(run))
}

/** A credential without its scheme, and the password inside a Basic one. */
function inCredential(credential: string): FoundSecret[] {
  const value = credential.trim().replace(SCHEME, '')
  if (!/^\s*Basic /i.test(credential)) return [{ value }]
  const pair = Buffer.from(value, 'base64').toString()
  return [value, ...pair.split(/:(.*)/s, 2).filter((part, at) => at > 0 || looksRandom(part))].map(
    (part) => ({ value: part }),
  )
}

/** In a header or a query parameter. */
export function inField(name: string, value: string): FoundSecret[] {
  if (/cookie$/i.test(name)) {
    const parts = value.split(';').map((pair) => pair.replace(/^[^=]*=/, ''))
    return [{ value }, ...parts.filter(looksRandom).map((part) => ({ value: part }))]
  }
  if (isSecretField(name) || value.startsWith('Bearer ')) return inCredential(value)
  if (value.startsWith('{')) return inSource(value)
  if (!looksRandom(value) || IDENTIFIER.test(name)) return []
  // Azure Functions call their key "code".
  return [{ value, isGuess: name !== 'code' }]
}

export function inUrl(text: string | URL): FoundSecret[] {
  const [, url] = attempt(() => new URL(text))
  if (!url) return []
  const userInfo = url.password || (looksRandom(url.username) ? url.username : '')
  return [
    ...(userInfo ? [{ value: attempt(() => decodeURIComponent(userInfo))[1] ?? userInfo }] : []),
    ...[...url.searchParams].flatMap(([name, value]) => inField(name, value)),
  ]
}

export function inVariables(env: Env): FoundSecret[] {
  return Object.entries(env).flatMap(([name, value]) => {
    if (!value) return []
    const inside = value.includes('://') ? inUrl(value) : []
    // GOOGLE_APPLICATION_CREDENTIALS names a file, which an error must be able to show.
    const isFile = /credentials?$/i.test(name) && /[\\/.]/.test(value) && !looksRandom(value)
    if (isSecretField(name) && !isFile) return [...inCredential(value), ...inside]
    // Such as OPENAI_API_KEY_PROD.
    return looksRandom(value) && wordsOf(name).some(isSecretWord) ? [{ value }] : inside
  })
}

/** Some gateways take the key as a part of the path. */
function inEndpoint(url: string): FoundSecret[] {
  const segments = url
    .replace(/[?#].*/, '')
    .split('/')
    .slice(3)
  return [...inUrl(url), ...segments.filter(looksRandom).map((value) => ({ value, isGuess: true }))]
}

function inCommand(line: string): FoundSecret[] {
  const named = [...line.matchAll(FLAG_OR_VARIABLE)].flatMap(([, flag, variable, value = '']) =>
    isSecretField(flag ?? variable ?? '') && !/^[$-]/.test(value) ? inCredential(value) : [],
  )
  return [...named, ...(line.match(URL_LITERAL) ?? []).flatMap((url) => inUrl(url))]
}

/** In an agent's options, such as `apiKey`, `baseURL`, `headers` and `env`. They may be invalid. */
export function inOptions(options: unknown, depth = 2): FoundSecret[] {
  if (typeof options !== 'object' || options === null || depth === 0) return []
  return Object.entries(options).flatMap(([name, value]: [string, unknown]) => {
    if (name === 'env' || name === 'headers' || name === 'models')
      return inOptions(value, depth - 1)
    if (name === 'command') return inCommand([value].flat().filter(isString).join(' '))
    const text = value instanceof URL ? value.href : value
    if (typeof text !== 'string') return []
    return /^\w+:\/\/\S+$/.test(text) ? inEndpoint(text) : inField(name, text)
  })
}

/** In code or JSON. Vitest prints the lines around an error, and a key may be written on one. */
export function inSource(text: string): FoundSecret[] {
  const named = [...text.matchAll(NAMED_LITERAL)].flatMap(([, name = '', , value = '']) => {
    // In code, a bare `key` is mostly the name of a property.
    const isSecret = name === 'key' ? looksRandom(value) : isSecretField(name)
    return isSecret && !value.includes('${') ? inCredential(value) : []
  })
  const urls = (text.match(URL_LITERAL) ?? []).flatMap((url) => inUrl(url))
  return [...named, ...urls].map(({ value }) => ({ value, isGuess: true }))
}
