import { isEqual } from 'es-toolkit'
import { z } from 'zod'
import { tryParseJson } from '../../core/index.js'
import type { Call, Outcome, Result } from './entry.js'

// What frameworks put in place of a result when a call was not allowed to run.
// A tool may return any text, so each must be the whole result, or come with the format's flag of an error.

const DENIALS = new Set([
  // OpenAI's Agents SDK
  'Tool execution was not approved.',
  // The AI SDK, in what it sends and in its spans
  'Tool execution denied.',
  'Tool execution denied by user.',
  'Tool call execution denied.',
  '{"denied":true}',
  // Mastra
  'Tool call was not approved by the user',
  // Pydantic AI
  'The tool call was denied.',
  // Google's ADK
  '{"error":"This tool call is rejected."}',
  // Codex
  'exec command rejected by user',
  'patch rejected by user',
  'user rejected MCP tool call',
  'user cancelled MCP tool call',
])

const HOLDS = new Set([
  '{"error":"This tool call requires confirmation, please approve or reject."}',
])

const FLAGGED_DENIALS = [
  // LangChain's review by a human
  /^User rejected the tool call for /,
  // Claude Code
  /^The user doesn['’]t want to (proceed with this tool use|take this action right now)/,
  /^Permission (to use .{1,2000} has been|for this (action|tool use) (was|has been)) denied/s,
  /^Claude requested permissions to .{1,2000}, but you haven['’]t granted it yet/s,
  /^PreToolUse:\S+ hook (blocking )?error/,
  /^This command requires approval/,
  /^This \w+ command contains multiple operations\. The following parts? requires? approval/,
  /^(<tool_use_error>)?(Sibling tool call errored|Cancelled: parallel tool call )/,
]

const MAX_LENGTH = 100

export function outcomeOf({ text, outcome }: Result): Outcome | undefined {
  if (text.length < MAX_LENGTH && DENIALS.has(text)) return 'denied'
  if (text.length < MAX_LENGTH && HOLDS.has(text)) return 'held'
  const isDenial = outcome === 'error' && FLAGGED_DENIALS.some((denial) => denial.test(text))
  return isDenial ? 'denied' : outcome
}

/** How frameworks answer a call whose tool or arguments they refuse. Where one names a tool, it must be the call's own. */
const REJECTIONS = [
  // The AI SDK
  /^(AI_\w+: )?Invalid (input|arguments) for tool (?<tool>[\w.-]+): (AI_\w+: )?(Type validation|JSON parsing) failed/,
  /^(AI_\w+: )?Model tried to call unavailable tool '(?<tool>[\w.-]+)'/,
  // OpenAI's Agents SDK
  /^An error occurred while running the tool\. Please try again\. Error: (\w+: )?Invalid JSON input for tool/,
  // LangChain
  /^Error invoking tool '(?<tool>[\w.-]+)' with kwargs /,
  /^Error: (?<tool>[\w.-]+) is not a valid tool, try one of /,
  // Pydantic AI
  /^(\{"error":")?Unknown tool name: '(?<tool>[\w.-]+)'/,
  // Claude Code
  /^<tool_use_error>(InputValidationError|Error: No such tool available): (?<tool>[\w.-]+)/,
]

/** Pydantic's list of errors, by itself, under `error`, or between two sentences. */
const VALIDATION_ERRORS =
  /^(?:\{"error": ?|\d+ validation errors?:\s*(?:```json\s*)?)?(\[\s*\{\s*"type".*\])(?:\}|\s*(?:```)?\s*Fix the errors and try again\.)?$/s
const validationErrorsSchema = z.array(
  z.object({
    type: z.string(),
    loc: z.array(z.union([z.string(), z.number()])),
    msg: z.string(),
    input: z.unknown(),
  }),
)

const valueAt = (args: unknown, path: (string | number)[]): unknown =>
  path.reduce((value, key) => Object(value)[key], args)

/** A tool that ran may fail to validate something else, so each error must quote the call's own arguments. */
function failedValidation(text: string, { args }: Call): boolean {
  const [, list] = VALIDATION_ERRORS.exec(text) ?? []
  const errors = list ? validationErrorsSchema.safeParse(tryParseJson(list)).data : undefined
  if (!errors) return false
  return errors.every(({ type, loc, input }) => {
    if (!args) return type === 'json_invalid'
    const path = type === 'missing' ? loc.slice(0, -1) : loc
    return input !== undefined && isEqual(input, valueAt(args, path))
  })
}

/** Whether the framework refused the call as invalid, and so never ran it. */
export function wasRejected({ text }: Result, call: Call): boolean {
  const isAboutCall = (rejection: RegExp): boolean => {
    const found = rejection.exec(text)
    return found !== null && (found.groups?.tool ?? call.tool) === call.tool
  }
  return REJECTIONS.some(isAboutCall) || failedValidation(text, call)
}
