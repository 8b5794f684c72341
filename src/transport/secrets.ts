import { cloneDeepWith } from 'es-toolkit'
import type { Env } from '../util/validate.js'

const SECRET_VARIABLE = /(^|_)(API_?KEY|KEY|TOKEN|SECRET|PASSWORD)$/i
const SECRET_FIELD =
  /authorization|cookie|(^|[-_])(api[-_]?key|key|(access|auth)?token|secret|sig|signature|password)$/i

/** Shorter values are placeholders such as "ollama"; replacing those would alter what a model said. */
const MIN_LENGTH_IN_REPLIES = 12
const MIN_LENGTH_IN_ERRORS = 6

export const isSecretField = (name: string): boolean => SECRET_FIELD.test(name)

/** The credentials seen so far, so that none is stored or printed, even when a provider echoes it. */
export class Secrets {
  readonly #known = new Set<string>()

  constructor(env: Env) {
    this.addVariables(env)
  }

  addVariables(env: Env): void {
    for (const [name, value] of Object.entries(env)) if (SECRET_VARIABLE.test(name)) this.add(value)
  }

  addRequest(headers: Iterable<[string, string]>, url: URL): void {
    this.addFields([...headers, ...url.searchParams, ['password', url.password]])
  }

  add(value: string | undefined): void {
    const secret = value?.trim().replace(/^(Bearer|Basic) +/i, '')
    if (secret) this.#known.add(secret)
  }

  addFields(fields: Iterable<[string, string]>): void {
    for (const [name, value] of fields) if (isSecretField(name)) this.add(value)
  }

  hideInReply(text: string): string {
    return this.#hide(text, MIN_LENGTH_IN_REPLIES)
  }

  /** A copy of plain data, with the secrets taken out of every text in it. */
  redact<T>(value: T): T {
    return cloneDeepWith(value, (part) =>
      typeof part === 'string' ? this.hideInReply(part) : undefined,
    )
  }

  hideInError(text: string): string {
    return this.#hide(text, MIN_LENGTH_IN_ERRORS)
  }

  #hide(text: string, shortest: number): string {
    return [...this.#known]
      .filter((secret) => secret.length >= shortest && text.includes(secret))
      .sort((left, right) => right.length - left.length)
      .reduce((rest, secret) => rest.replaceAll(secret, '[redacted]'), text)
  }
}
