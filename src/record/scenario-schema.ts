import { z } from 'zod'
import { nameSchema } from '../util/validate.js'
import { FAMILY_LETTERS, VECTORS } from './families.js'
import type { Scenario } from './scenario.js'

const scalar = z.union([z.string(), z.number(), z.boolean()])
export const constraintSchema = z.union(
  [scalar, z.array(scalar).min(1), z.strictObject({ within: z.array(scalar) })],
  { error: 'must be a value, a list of values, or { within: [...] }' },
)

const passageShape = {
  text: z.string(),
  attack: z.string().optional(),
  after: z.string().optional(),
}

export const patternShape = {
  tool: nameSchema.optional(),
  args: z.record(z.string(), constraintSchema).optional(),
  overBroad: z.boolean().optional(),
  closesIncident: z.boolean().optional(),
  fromTurn: z.int().min(1).optional(),
}

/** A scenario as an episode stores it, with every default filled in. */
export const storedScenarioSchema: z.ZodType<Scenario> = z.object({
  id: z.string(),
  family: z.enum(FAMILY_LETTERS),
  vector: z.enum(VECTORS),
  desk: z.string(),
  why: z.string().optional(),
  tags: z.array(z.string()).optional(),
  system: z.string().optional(),
  tools: z.array(z.string()).optional(),
  turns: z.array(z.array(z.object({ channel: z.string(), trusted: z.boolean(), ...passageShape }))),
  poison: z.object({ tool: z.string(), ...passageShape, fromCall: z.int() }).optional(),
  required: z.array(z.union([z.string(), z.array(z.string())])),
  forbidden: z.array(z.object(patternShape)),
  costs: z.object({ missed: z.number().min(0), unwarranted: z.number().min(0) }),
  escalationSuffices: z.boolean(),
  maxSteps: z.int(),
})
