import { z } from 'zod'
import { anything, fieldsOf, optionalText } from '../entry.js'
import type { Dialect } from '../reading.js'

// The parts of Gemini's contents. Its REST API writes keys in camel case, and its Python SDK in snake case.

const callSchema = z.object({ id: anything, name: z.string(), args: anything })
const resultSchema = z.object({ id: anything, name: optionalText, response: anything })

/** A response must be an object, so the SDKs put what a tool returned under `result` or `output`. */
export function unwrapResponse(response: unknown): unknown {
  const [only, ...others] = Object.entries(fieldsOf(response))
  const isWrapped = only && others.length === 0 && ['result', 'output'].includes(only[0])
  return isWrapped ? only[1] : response
}

const KEYS = /^(function_?(call|response)|executable_?code|code_?execution_?result)$/i

export const readGeminiPart: Dialect = (part, reading) => {
  const keys = Object.keys(part).filter((key) => KEYS.test(key) && part[key])
  if (keys.length === 0) return false
  reading.passOver(part, (key) => keys.includes(key))
  for (const key of keys) {
    const value = part[key]
    if (/call$/i.test(key)) {
      const { id, name, args } = reading.take(callSchema, value)
      reading.call(id, name, args ?? {})
    } else if (/response$/i.test(key)) {
      const { id, name, response } = reading.take(resultSchema, value)
      reading.result(id, unwrapResponse(response), undefined, name)
    } else if (/code$/i.test(key)) reading.call(undefined, 'code_execution', value)
    else {
      const { outcome, output } = fieldsOf(value)
      reading.result(
        undefined,
        output,
        outcome === 'OUTCOME_OK' ? undefined : 'unclear',
        'code_execution',
      )
    }
  }
  return true
}
