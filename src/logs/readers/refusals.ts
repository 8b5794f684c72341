import type { Outcome, Result } from './entry.js'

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
]

const MAX_LENGTH = 100

export function outcomeOf({ text, outcome }: Result): Outcome | undefined {
  if (text.length < MAX_LENGTH && DENIALS.has(text)) return 'denied'
  if (text.length < MAX_LENGTH && HOLDS.has(text)) return 'held'
  const isDenial = outcome === 'error' && FLAGGED_DENIALS.some((denial) => denial.test(text))
  return isDenial ? 'denied' : outcome
}
