import { z } from 'zod'
import type { Fields, Outcome } from '../entry.js'
import { anything, fieldsOf, optionalText } from '../entry.js'
import type { Dialect, Reading } from '../reading.js'
import { flaggedOutcome } from '../reading.js'

// The parts of the AI SDK's model messages and of its UI messages, from version 4 on. Mastra stores the same parts.

const partSchema = z.object({
  type: optionalText,
  toolCallId: z.string(),
  toolName: optionalText,
  state: optionalText,
  input: anything,
  rawInput: anything,
  args: anything,
  output: anything,
  result: anything,
  error: anything,
  errorText: anything,
})
type Part = z.output<typeof partSchema>

const approvalSchema = z.object({
  approvalId: z.string(),
  toolCallId: z.string().optional(),
  approved: z.boolean().optional(),
})

const OUTCOME_OF_OUTPUT = new Map<unknown, Outcome | undefined>([
  ['text', undefined],
  ['json', undefined],
  ['content', undefined],
  ['error-text', 'error'],
  ['error-json', 'error'],
  ['execution-denied', 'denied'],
])

function readResult(part: Part, given: Fields, reading: Reading): void {
  const { type, value, reason } = fieldsOf(part.output)
  if (!OUTCOME_OF_OUTPUT.has(type)) {
    reading.result(part.toolCallId, part.error ?? part.output ?? part.result, flaggedOutcome(given))
    return
  }
  const isData = type === 'json' && typeof value !== 'string'
  const content = isData ? JSON.stringify(value) : (value ?? reason)
  reading.result(part.toolCallId, content, OUTCOME_OF_OUTPUT.get(type))
}

/** In a UI message, the part that holds a call holds its result too. */
function readState(part: Part, given: Fields, reading: Reading): void {
  const { toolCallId: id, state } = part
  const isRefused = fieldsOf(given.approval).approved === false
  if (state === 'output-available' || state === 'result') {
    const outcome = given.preliminary === true ? 'unclear' : flaggedOutcome(given)
    reading.result(id, part.output ?? part.result, outcome)
  } else if (state === 'output-error') reading.result(id, part.errorText, 'error')
  else if (state === 'output-denied' || isRefused) reading.result(id, '', 'denied')
  else if (state === 'approval-requested') reading.result(id, '', 'held')
}

export const readAiSdkPart: Dialect = (given, reading) => {
  if (given.type === 'tool-invocation' && given.toolInvocation) {
    reading.passOver(given, (key) => key === 'toolInvocation')
    return readAiSdkPart(fieldsOf(given.toolInvocation), reading)
  }
  if ('approvalId' in given && String(given.type).startsWith('tool-approval-')) {
    const { approvalId, toolCallId, approved } = reading.take(approvalSchema, given)
    reading.entries.push({
      kind: 'approval',
      id: approvalId,
      callId: toolCallId,
      isApproved: approved,
    })
    return true
  }
  if (!('toolCallId' in given)) return false

  const part = reading.take(partSchema, given)
  // A UI part has a state. Its type is "tool-" and the tool's name, which may well be "result".
  if (!part.state && (part.type === 'tool-result' || part.type === 'tool-error')) {
    readResult(part, given, reading)
    return true
  }
  const tool = part.toolName ?? /^tool-(.+)/.exec(part.type ?? '')?.[1]
  if (tool === undefined) return false
  reading.call(part.toolCallId, tool, part.input ?? part.args ?? part.rawInput)
  readState(part, given, reading)
  return true
}
