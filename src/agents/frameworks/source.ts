import { isJSONValue } from 'es-toolkit'
import type { Fail } from '../../core/index.js'
import type { RunTool } from '../../defenses/index.js'

/** One of the application's tools, whatever its framework. */
export interface FoundTool {
  name: string
  /** The name with its namespace, which tells two tools of one name apart. */
  fullName?: string
  description?: string
  /** A JSON Schema, a zod schema or a Standard Schema. Absent if the tool takes no arguments. */
  schema?: unknown
  /** Who checks a real call: the framework before we see it, the tool itself, or an MCP server. */
  checkedBy?: 'framework' | 'tool' | 'server'
  /** MCP's hints about what the tool does. */
  annotations?: unknown
  /** Calls the real tool, with no framework around it. A bare definition has none. */
  real?: RunTool
  /** The same, for arguments that the framework has parsed already. Default: `real`. */
  resume?: RunTool
}

/** One call that the application's framework is making. */
export interface FrameworkCall extends Pick<FoundTool, 'name' | 'fullName'> {
  args: unknown
  id?: string
  signal?: AbortSignal
  /** Makes the call for real, with all that the framework passed. */
  real: () => unknown
  /** The text of the real result. Default: all of it, as JSON. */
  toText?: (result: unknown) => string
  /** Whether the application keeps this result from the model. Then we cannot tell that the call worked. */
  rejects?: (result: unknown) => Promise<boolean>
  /** Whether the application has such a tool. Default: it has. */
  exists?: () => Promise<boolean>
}

export interface Answer {
  /** What the model should read. */
  text: string
  /** The tool's own text, if it ran and the defense at most put lines around that. */
  original?: string
  /** What the real tool returned, on the same condition. */
  result?: unknown
  /** Shows the defense more of the result, and gives it back as the model should read it. */
  read: (text: string) => Promise<string>
}

/** Sends a call to the episode or to the guard. */
export type Route = (call: FrameworkCall) => Promise<Answer>

/** Data cannot run. Any other member that is not among the `known` might, and so is refused. */
export function refuseUnknown(name: string, source: object, known: string, fail: Fail): void {
  const names = known.split(/\s+/)
  for (const key of Object.getOwnPropertyNames(source)) {
    const value: unknown = Reflect.get(source, key)
    if (!names.includes(key) && value !== undefined && !isJSONValue(value))
      fail(`${name} has ${key}, which may run code that is not wrapped; wrap a copy without it`)
  }
}
