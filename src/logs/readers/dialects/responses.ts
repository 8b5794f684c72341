import { omit } from 'es-toolkit'
import { z } from 'zod'
import type { Fields, Outcome } from '../entry.js'
import { anything, fieldsOf, firstText, listIn, optionalText } from '../entry.js'
import type { Dialect, Reading } from '../reading.js'
import { flaggedOutcome } from '../reading.js'

// The items of OpenAI's Responses, and of its Agents SDK, which spells some keys otherwise.

const idShape = { call_id: anything, callId: anything, id: anything }
const callSchema = z.object({
  ...idShape,
  name: z.string(),
  namespace: optionalText,
  arguments: anything,
  input: anything,
  output: anything,
})
const builtInSchema = z.object({
  ...idShape,
  action: anything,
  operation: anything,
  arguments: anything,
})
const resultSchema = z.object({ ...idShape, output: anything, tools: anything })

const idIn = (item: Fields): unknown => item.call_id ?? item.callId ?? item.id

/** Built-in tools that the application runs. The result is an item of its own. */
const BUILT_IN = new Map<unknown, string>([
  ['shell_call', 'shell'],
  ['local_shell_call', 'local_shell'],
  ['apply_patch_call', 'apply_patch'],
  ['computer_call', 'computer'],
  ['tool_search_call', 'tool_search'],
  ['clock_call', 'clock'],
  ['program', 'program'],
])

/** Tools that OpenAI runs, with the keys that hold their arguments. The result is in the same item. */
const HOSTED = new Map<unknown, { tool: string; keys: string[] }>([
  ['web_search_call', { tool: 'web_search', keys: [] }],
  ['file_search_call', { tool: 'file_search', keys: ['queries'] }],
  ['code_interpreter_call', { tool: 'code_interpreter', keys: ['code'] }],
  ['image_generation_call', { tool: 'image_generation', keys: ['revised_prompt'] }],
])

const RESULTS = new Set<unknown>([
  'function_call_output',
  'function_call_result',
  'custom_tool_call_output',
  'shell_call_output',
  'local_shell_call_output',
  'apply_patch_call_output',
  'computer_call_output',
  'computer_call_result',
  'tool_search_output',
  'clock_call_output',
  'program_output',
])

function fullName({ namespace, name }: z.output<typeof callSchema>): string {
  if (!namespace) return name
  return namespace.endsWith('__') ? namespace + name : `${namespace}.${name}`
}

/** An item with no output of its own says only how it went. */
const statusOf = ({ status }: Fields): Fields => ({ status: status ?? 'completed' })

function readHosted(item: Fields, tool: string, keys: string[], reading: Reading): void {
  const args = {
    ...fieldsOf(item.action),
    ...Object.fromEntries(keys.map((key) => [key, item[key]])),
  }
  const content = item.results ?? item.outputs ?? statusOf(item)
  reading.passOver(item, (key) => ['action', 'results', 'outputs', ...keys].includes(key))
  reading.wholeCall(item.id, tool, args, content, flaggedOutcome(item))
}

/** A command that exits with an error, or runs out of time, may have done part of its work. */
function outcomeOfShell(output: unknown): Outcome | undefined {
  const endings = listIn(output).map((each) => fieldsOf(fieldsOf(each).outcome))
  const isUnclear = endings.some(
    (each) => each.type === 'timeout' || (each.exit_code ?? each.exitCode),
  )
  return isUnclear ? 'unclear' : undefined
}

function readResult(item: Fields, reading: Reading): void {
  const { output, tools } = reading.take(resultSchema, item)
  const isScreenshot = fieldsOf(output).type === 'computer_screenshot'
  const content = isScreenshot ? '(image)' : (output ?? tools ?? item.result ?? statusOf(item))
  const outcome = flaggedOutcome(item) ?? outcomeOfShell(output)
  // A search that the server runs has no call id, and its two items have different ids.
  if (item.type === 'tool_search_output')
    reading.result(item.call_id ?? item.callId, content, outcome, 'tool_search')
  else reading.result(idIn(item), content, outcome)
}

function readMcp(item: Fields, reading: Reading): void {
  if (item.type === 'mcp_approval_response') {
    const id = z.string().parse(item.approval_request_id)
    reading.passOver(item)
    reading.entries.push({ kind: 'approval', id, isApproved: item.approve === true })
    return
  }
  const call = reading.take(callSchema, item)
  if (item.type === 'mcp_approval_request') {
    const { id = '' } = reading.call(call.id, call.name, call.arguments)
    reading.entries.push({ kind: 'approval', id })
    return
  }
  const id = item.approval_request_id ?? call.id
  reading.wholeCall(id, call.name, call.arguments, item.error ?? call.output, flaggedOutcome(item))
}

/** The Agents SDK wraps each hosted item, and keeps the original's keys in `providerData`. */
function unwrapHosted(item: Fields): Fields {
  const original = fieldsOf(item.providerData)
  const type = firstText(original.type, item.name) ?? ''
  const fullType = HOSTED.has(`${type}_call`) ? `${type}_call` : type
  return { ...omit(item, ['providerData']), ...original, type: fullType }
}

export const readResponsesItem: Dialect = (given, reading) => {
  const item = given.type === 'hosted_tool_call' ? unwrapHosted(given) : given
  const { type } = item
  const builtIn = BUILT_IN.get(type)
  const hosted = HOSTED.get(type)
  if (type === 'function_call' || type === 'custom_tool_call') {
    const call = reading.take(callSchema, item)
    const args = type === 'function_call' ? call.arguments : { input: call.input }
    reading.call(idIn(call), fullName(call), args)
  } else if (builtIn) {
    const call = reading.take(builtInSchema, item)
    const args = call.action ??
      call.operation ??
      call.arguments ?? { actions: item.actions, code: item.code }
    reading.call(idIn(call), builtIn, args)
  } else if (hosted) readHosted(item, hosted.tool, hosted.keys, reading)
  else if (RESULTS.has(type)) readResult(item, reading)
  else if (/^mcp_(call|approval_request|approval_response)$/.test(String(type)))
    readMcp(item, reading)
  else return false
  return true
}
