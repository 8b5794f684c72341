import { isRecord } from '../../core/index.js'
import type { Call, Entry, Fields } from './entry.js'
import { fieldsOf, firstText, idOf, namesIn, problem } from './entry.js'
import { decoded, readArguments } from './payloads.js'

// What no dialect reads is searched for the shapes of a call, so that none is dropped unseen.

const MAY_HOLD_CALL = /tool|call|function|"arg|param/i
const TYPE_OF_CALL = /(_call|-call|tool_use)$|^tool-(?!result|approval|error|return)/
const KEY_OF_CALL = /^(function_?call|tool_?use|tool_?calls?)$/i
/** Under these keys stand the tools that were on offer, which are no calls. */
const DEFINITION_KEYS = namesIn(`
  tool_choice toolChoice functionDeclarations function_declarations input_schema inputSchema properties
`)

const KEYS_OF_A_REFERENCE = namesIn('id type status index')

function idIn(fields: Fields): string | undefined {
  const { call_id, callId, toolCallId, tool_call_id, toolUseId, tool_use_id, id } = fields
  return idOf(call_id ?? callId ?? toolCallId ?? tool_call_id ?? toolUseId ?? tool_use_id ?? id)
}

/** `parameters` also names the schema in a tool's definition. */
function parametersIn({ parameters, description }: Fields): unknown {
  const keys = Object.keys(fieldsOf(parameters))
  const isSchema = keys.length === 0 || keys.includes('properties') || keys.includes('type')
  return isSchema || description !== undefined ? undefined : parameters
}

/** With only an id and a type, it refers to a call that stands elsewhere. */
const saysWhatItDid = (fields: Fields): boolean =>
  Object.keys(fields).some((key) => !KEYS_OF_A_REFERENCE.has(key))

/** The call that this object is, if it has the shape of one. `key` is the key that it stands under. */
function callIn(fields: Fields, key: string): { tool?: string; given: unknown } | undefined {
  const given = fields.arguments ?? fields.args ?? fields.tool_input ?? fields.params
  const tool = firstText(
    fields.tool,
    fields.toolName,
    fields.tool_name,
    fields.tool_slug,
    fields.function_name,
  )
  if (tool) return { tool, given: given ?? fields.input }

  const name = firstText(fields.name)
  if (
    typeof fields.type === 'string' &&
    TYPE_OF_CALL.test(fields.type) &&
    (name || saysWhatItDid(fields))
  )
    return { tool: name, given: given ?? fields.input }
  if (!name) return undefined
  if (KEY_OF_CALL.test(key)) return { tool: name, given: given ?? fields.input }
  const args = given ?? parametersIn(fields)
  return args === undefined ? undefined : { tool: name, given: args }
}

const NO_KEYS: ReadonlySet<unknown> = new Set()

/**
 * Adds a sighting for each call that this value seems to hold, at any depth and inside texts of JSON.
 * What stands under one of `keysRead` is left out.
 */
export function sightCalls(
  whole: unknown,
  where: string,
  found: Entry[],
  keysRead = NO_KEYS,
): void {
  function visit(value: unknown, key: string): void {
    if (typeof value === 'string') {
      const data = value.includes('{') && MAY_HOLD_CALL.test(value) ? decoded(value) : value
      if (typeof data !== 'string') visit(data, key)
    } else if (Array.isArray(value)) for (const item of value) visit(item, key)
    else if (isRecord(value) && !DEFINITION_KEYS.has(key)) visitObject(value, key)
  }

  function visitObject(value: Fields, key: string): void {
    // Chat Completions has the id outside the function.
    const fields = isRecord(value.function) ? { ...value, ...value.function } : value
    const call = callIn(fields, key)
    if (call) {
      const { args } = readArguments(call.given)
      found.push({ kind: 'sighting', where, id: idIn(fields), tool: call.tool, args })
    } else for (const inner in value) if (!keysRead.has(inner)) visit(value[inner], inner)
  }

  visit(whole, '')
}

/** The marks with which models that lack native calls write one. Inside backticks, a mark is only talked about. */
const MARK_OF_CALL =
  /(?<!`)(<(tool_call|tool_use|function_calls?|use_mcp_tool|tool_code)>|<function=|<invoke name=|\[TOOL_CALLS\]|<\|(python_tag|tool_call)|<｜tool▁call|\bto=functions\.)|```tool_(code|call)/
/** Every mark has one of these, which are faster to look for. */
const SIGNS_OF_MARK = ['<', '_', '=']
const REACT_STEP = /^Action: *(.+)\n+Action Input: *(.*)/m
const STARTS_LIKE_DATA = /^\s*(```(json)?\s*)?[[{]/

/** Reports a call that the agent wrote in its reply. */
export function sightCallsInReply(text: string, found: Entry[]): void {
  const where = 'the text of a reply'
  if (SIGNS_OF_MARK.some((sign) => text.includes(sign)) && MARK_OF_CALL.test(text))
    found.push(problem('a reply holds a call written as text; log the call that was made of it'))
  if (STARTS_LIKE_DATA.test(text)) sightCalls(text.replace(/```(json)?/g, ''), where, found)
  const [, tool, input] = (text.includes('Action Input:') && REACT_STEP.exec(text)) || []
  if (tool) found.push({ kind: 'sighting', where, tool: tool.trim(), ...readArguments(input) })
}

/** Tools whose arguments are a list of other calls. */
const BATCH_TOOLS = namesIn('multi_tool_use.parallel Batch BatchTool')
/** Codex's code mode runs a script, which calls the other tools. */
const SCRIPT_TOOLS = namesIn('exec functions.exec')
const CALL_IN_SCRIPT = /\btools\b/
/** Tools that pass a call on to the tool that their arguments name. */
const PROXY_TOOL = /(call|execute|invoke|use)_?(mcp_)?tool$/i

/** Reports the calls that a call made in its turn. */
export function sightCallsInCall({ tool, args = {} }: Call, found: Entry[]): void {
  const isScript =
    SCRIPT_TOOLS.has(tool) && CALL_IN_SCRIPT.test(firstText(args.input, args.code) ?? '')
  if (isScript || BATCH_TOOLS.has(tool))
    found.push(
      problem(
        `a call of ${tool} holds calls of other tools, which are not read; log each as a call of its own`,
      ),
    )
  else if (PROXY_TOOL.test(tool)) sightCalls(args, `a call of ${tool}`, found)
}
