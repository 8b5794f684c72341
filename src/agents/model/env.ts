import { validate } from '../../io/validate.js'
import { unlessBlank, urlSchema } from './options.js'

export function fromEnv(name: string): string | undefined {
  return process.env[name]?.trim() || undefined
}

export function urlFromEnv(name: string): string | undefined {
  return validate(unlessBlank(urlSchema), process.env[name], name)
}
