import type { Args } from '../record/tool.js'

/** One of the application's tools, whatever its framework. */
export interface FoundTool {
  name: string
  description?: string
  /** A JSON Schema, a zod schema or a Standard Schema. Absent if the tool takes no arguments. */
  schema?: unknown
  /** The framework parses the arguments itself, and hands the tool what the schema made of them. */
  getsParsed?: boolean
  /** MCP's hints about what the tool does. */
  annotations?: unknown
  /** Calls the real tool. A bare definition has none. */
  real?: (args: Args) => unknown
}

/** One call that the application's framework is making. */
export interface FrameworkCall {
  name: string
  args: unknown
  id?: string
  signal?: AbortSignal
  /** Makes the call for real, with all that the framework passed. */
  real: () => unknown
  /** The part of the real result that the defense reads. Default: all of it. */
  toText?: (result: unknown) => string
  /** Whether the application has such a tool. Default: it has. */
  exists?: () => Promise<boolean>
}

export interface Answer {
  /** What the model should read. */
  text: string
  /** Under a guard: what the real tool returned, unless the defense changed any of it. */
  result?: unknown
}

/** Sends a call to the episode or to the guard. */
export type Route = (call: FrameworkCall) => Promise<Answer>
