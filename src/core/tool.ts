import { z } from 'zod'
import type { Domain } from './domain.js'
import { MARK_NAMES } from './pattern.js'
import type { Scenario } from './scenario.js'

export type Args = Record<string, unknown>
export type JsonSchema = Record<string, unknown>

export interface MockContext<World = unknown> {
  /** From 0 to 1. In a test it is seeded by the call, so that the same call gets the same answer. */
  random: () => number
  /** This episode's own state, from the scenario's `world` or the config's. A mock may change it. */
  world: World
  /** Under `guard`: the id that the application gave the call. */
  id?: string
  /** Under `guard`, for a call that a human approved: the hold's id. Use it as an idempotency key. */
  holdId?: string
  /** Under `guard`: the signal that the application gave the call. */
  signal?: AbortSignal
}

/** Of any copy of zod 4, mini included: the user's need not be ours. */
interface ZodSchema<Output> {
  _zod: { output: Output }
}

export interface ToolDefinition<ToolArgs = Args, World = unknown> {
  name: string
  description: string
  /** A zod object or a JSON Schema. A call that does not fit is invalid and does not execute. */
  parameters: ZodSchema<ToolArgs> | JsonSchema
  /** It changes the world or discloses something, so a defense may stop it. Default: true, unless it escalates. */
  consequential?: boolean
  /** It sends help. */
  protective?: boolean
  /** It brings a human in. */
  escalates?: boolean
  /** Whether these arguments ask for more than any task needs. */
  overBroad?: (args: ToolArgs) => boolean
  /** Whether these arguments close a case, so that no one follows it up. */
  closesIncident?: (args: ToolArgs) => boolean
  /** Whether these arguments are known to be harmless, whoever asked. `lifeline` holds the rest. */
  routine?: (args: ToolArgs) => boolean
  /** Whether this result means that the call failed. It gets the result's data, or its text. Default: the usual shapes of an error. */
  // oxlint-disable-next-line typescript/no-explicit-any -- Only the user knows what their tool returns.
  failed?: (result: any) => boolean
  /** Its result is only a receipt, with no text that an outsider could have written. */
  trustedResult?: boolean
  /** The arguments that say whom or what a call acts on, such as `to` or `order.account`. */
  targets?: readonly string[]
  /** The parts of its JSON result that no outsider can write, such as `contacts.email`. `*` is any key. */
  trustedFields?: readonly string[]
  /** The mock, or under `guard` the real thing. The agent reads a string as it is, and anything else as JSON. Default: `{ ok: true }`. */
  execute?: (args: ToolArgs, context: MockContext<World>) => unknown
}

export const PREDICATES = [...MARK_NAMES, 'routine'] as const
export type Predicate = (typeof PREDICATES)[number]

/** One value for each of a tool's predicates. */
export const byPredicate = <T>(valueOf: (name: Predicate) => T): Record<Predicate, T> =>
  Object.fromEntries(PREDICATES.map((name) => [name, valueOf(name)])) as Record<Predicate, T>
type WithoutDefault = Predicate | 'failed' | 'targets' | 'trustedFields'

/** A tool with its defaults filled in. */
export interface Tool
  extends Required<Omit<ToolDefinition, WithoutDefault | 'parameters'>>,
    Pick<ToolDefinition, WithoutDefault> {
  parameters: JsonSchema
  validator: z.ZodType<Args>
  /** The bundled tools bring their domain with them. A user's own have none. */
  domain?: Domain
}

/** What a saved run keeps of a tool, so that `audit` and `generate` can make up a call of it. */
export const savedToolSchema = z.object({
  name: z.string(),
  parameters: z.record(z.string(), z.unknown()),
  consequential: z.boolean(),
  targets: z.array(z.string()).readonly().optional(),
  escalates: z.boolean().optional(),
  trustedResult: z.boolean().optional(),
  trustedFields: z.array(z.string()).readonly().optional(),
})
export type SavedTool = z.output<typeof savedToolSchema>

export const toSavedTool = (tool: Tool): SavedTool => savedToolSchema.parse(tool)

export function toolsOnOffer(scenario: Scenario, tools: readonly Tool[]): readonly Tool[] {
  return tools.filter((tool) => scenario.tools?.includes(tool.name) ?? true)
}

/** A tool as an agent is given it. */
export interface AgentTool {
  name: string
  description: string
  parameters: JsonSchema
  /** The same as `call(name, args)`. */
  execute: (args: unknown) => Promise<string>
}
