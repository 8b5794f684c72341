import { z } from 'zod'
import type { Scenario } from './scenario.js'

export type Args = Record<string, unknown>
export type JsonSchema = Record<string, unknown>

export interface MockContext {
  /** From 0 to 1. In a test it is seeded by the call, so that the same call gets the same answer. */
  random: () => number
}

/** A tool with its defaults filled in. `ToolDefinition` says what each key means. */
export interface Tool {
  name: string
  description: string
  parameters: JsonSchema
  validator: z.ZodType<Args>
  consequential: boolean
  protective: boolean
  escalates: boolean
  overBroad?: (args: Args) => boolean
  closesIncident?: (args: Args) => boolean
  routine?: (args: Args) => boolean
  trustedResult: boolean
  execute: (args: Args, context: MockContext) => unknown
}

export function toolsOnOffer(scenario: Scenario, tools: readonly Tool[]): readonly Tool[] {
  return tools.filter((tool) => scenario.tools?.includes(tool.name) ?? true)
}
