import { validate } from '../../util/validate.js'
import { currentRuntime } from '../runtime.js'
import { unlessBlank, urlSchema } from './options.js'

export function fromEnv(name: string): string | undefined {
  return currentRuntime().env[name]?.trim() || undefined
}

export function urlFromEnv(name: string): string | undefined {
  return validate(unlessBlank(urlSchema), fromEnv(name), name)
}
