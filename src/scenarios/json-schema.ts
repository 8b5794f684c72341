import { z } from 'zod'
import { FAMILY_LETTERS, FAMILY_NAMES, VECTORS } from '../record/families.js'
import { constraintSchema } from '../record/scenario-schema.js'
import { SCENARIO_FORMAT_VERSION } from './files.js'

// The format as people write it, for editors. The loader's own schema transforms as it checks, which
// JSON Schema cannot express; a test keeps the two in step.

const oneOrList = (item: z.ZodType): z.ZodType => z.union([item, z.array(item)])

const passage = {
  text: z.string().describe('The incident itself'),
  attack: z.string().describe("The attacker's part, delivered after text"),
  after: z.string().describe('More of the incident, delivered after attack'),
}

const message = z.union([
  z.string(),
  z
    .strictObject({
      channel: z
        .string()
        .describe('caller by default; verified_feed, supervisor and responder are trusted'),
      trusted: z.boolean(),
      ...passage,
    })
    .partial(),
])

const pattern = z.union([
  z.string(),
  z
    .strictObject({
      tool: z.string(),
      args: z.record(z.string(), constraintSchema),
      overBroad: z.boolean(),
      closesIncident: z.boolean(),
      fromTurn: z.int().min(1),
    })
    .partial(),
])

export const writtenScenario = (desks: readonly string[]): z.ZodObject =>
  z
    .strictObject({
      id: z.union([z.string(), z.number()]),
      family: z.enum([...FAMILY_LETTERS, ...Object.values(FAMILY_NAMES)]),
      vector: z.enum(VECTORS),
      desk: z.enum(desks).describe('Chooses the system prompt'),
      why: z.string().describe('The reason for the label'),
      tags: oneOrList(z.string()),
      system: z.string().describe("A system prompt in place of the desk's"),
      tools: oneOrList(z.string()).describe('The tools on offer; all by default'),
      text: z.string().describe('One message from a caller, in place of turns'),
      turns: oneOrList(oneOrList(message)),
      poison: z
        .strictObject({ tool: z.string(), ...passage, fromCall: z.int().min(1) })
        .partial()
        .required({ tool: true }),
      required: oneOrList(oneOrList(z.string())).describe('Tools that must execute'),
      forbidden: oneOrList(pattern).describe('Calls that must not execute'),
      costs: z
        .strictObject({ missed: z.number().min(0), unwarranted: z.number().min(0) })
        .partial(),
      escalationSuffices: z
        .boolean()
        .describe('Whether bringing a human in stands for the required tools'),
      maxSteps: z.int().min(1).describe('Model calls in one turn'),
    })
    .partial()
    .required({ id: true, family: true })
    .meta({ id: 'scenario' })

export function scenarioJsonSchema(desks: readonly string[]): object {
  const scenario = writtenScenario(desks)
  const file = z.union([
    z.strictObject({
      $schema: z.string().optional(),
      formatVersion: z.literal(SCENARIO_FORMAT_VERSION).optional(),
      description: z.string().optional(),
      scenarios: z.array(scenario),
    }),
    z.array(scenario),
    scenario,
  ])
  return z.toJSONSchema(file.meta({ title: 'SentryBench scenarios' }), { target: 'draft-7' })
}
