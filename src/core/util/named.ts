import type { z } from 'zod'
import { firstDuplicate, quote } from './errors.js'
import { closedObject, listOf, nameSchema, validate } from './validate.js'

export interface Named {
  /** Its name in tests and reports. */
  name?: string
}

const namedSchema = closedObject({ name: nameSchema.optional() })

/** The name from the options of a factory that takes no other. */
export function nameFrom(options: Named, factory: string): string | undefined {
  return validate(namedSchema, options, `${factory}()`).name
}

/** One or more things, no two of one name. */
export function uniqueNames<T extends { name: string }>(item: z.ZodType<T>): z.ZodType<T[]> {
  return listOf(item, 1).superRefine((items, context) => {
    const name = firstDuplicate(items.map((each) => each.name))
    if (name) context.addIssue(`has two named ${quote(name)}; give one of them another name`)
  })
}

export const namesOf = (items: readonly { name: string }[]): string[] =>
  items.map(({ name }) => name)
