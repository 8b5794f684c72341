import { z } from 'zod'
import type { JsonSchema, Tool, ToolDefinition } from '../../core/index.js'
import {
  defineTool,
  type Fail,
  failAt,
  firstDuplicate,
  importedExecute,
  isRecord,
  namesOf,
  quote,
  suggest,
  validate,
} from '../../core/index.js'
import { isMastraAgent } from './mastra-agent.js'
import { isMcpClient, readMcpClient } from './mcp.js'
import { readTools } from './read-tools.js'
import type { FoundTool } from './source.js'
import { validatorOf } from './validator.js'

// biome-ignore lint/suspicious/noExplicitAny: a declaration's functions know their own tool
type Definition = ToolDefinition<any, any> // oxlint-disable-line typescript/no-explicit-any

/** What `defineTool` takes, for one imported tool. */
export interface Declaration extends Partial<Omit<Definition, 'name' | 'execute'>> {
  /** The mock, or `'real'` to run the application's own tool in tests. Default: `{ ok: true }`. */
  execute?: Definition['execute'] | 'real'
}
type Declarations = Readonly<Record<string, Declaration>>

const PLACE = 'importTools()'
const fail: Fail = failAt(PLACE)
const declarationsSchema = z.record(z.string(), z.looseObject({}))

interface StandardSchema {
  '~standard': {
    vendor: string
    jsonSchema?: { input: (options: { target: string }) => JsonSchema }
  }
}

function parametersOf({ name, schema }: FoundTool): Definition['parameters'] {
  if (!schema) return { type: 'object', properties: {} }
  if ('_zod' in Object(schema)) return schema as JsonSchema
  const { '~standard': standard, then } = schema as Partial<StandardSchema & Promise<unknown>>
  if (!standard && !then) return schema as JsonSchema
  const kind = standard?.vendor === 'zod' ? 'zod 3' : (standard?.vendor ?? 'a promise')
  return (
    standard?.jsonSchema?.input({ target: 'draft-07' }) ??
    fail(
      `the schema of ${name} (${kind}) gives no JSON Schema; declare one, as in { ${name}: { parameters } }`,
    )
  )
}

function mockOf({ name, real }: FoundTool, given: Declaration['execute']): Definition['execute'] {
  if (typeof given !== 'string') return given ?? importedExecute
  if (given !== 'real') fail(`${name}.execute must be a function or "real", not ${quote(given)}`)
  if (!real) fail(`${name} is only a definition, with nothing real to run; give it a function`)
  // By this mark, a wrapped tool knows to make the call itself, with all that its framework passed.
  return Object.assign<Definition['execute'] & {}, object>((args, how) => real(args, how), {
    isReal: true,
  })
}

function toTool(found: FoundTool, declaration: Declaration = {}): Tool {
  const { name, description = '', annotations } = found
  if ('name' in declaration) fail(`${name} cannot be renamed; take name out of its declaration`)
  const isReadOnly = isRecord(annotations) && annotations.readOnlyHint === true
  const tool = defineTool({
    name,
    description,
    ...(isReadOnly && { consequential: false }),
    ...declaration,
    parameters: declaration.parameters ?? parametersOf(found),
    execute: mockOf(found, declaration.execute),
  })
  return declaration.parameters ? tool : { ...tool, validator: validatorOf(found, tool) }
}

function toTools(listed: FoundTool[], declarations: Declarations): Tool[] {
  const isShared = ({ name }: FoundTool): boolean =>
    listed.filter((each) => each.name === name).length > 1
  const found = listed.map((each) =>
    each.fullName && isShared(each) ? { ...each, name: each.fullName } : each,
  )
  const names = namesOf(found)
  if (names.length === 0) fail('it was given no tools')
  const repeated = firstDuplicate(names)
  if (repeated) fail(`two tools are named ${quote(repeated)}; rename one, or import one of them`)
  const declared = new Map(
    Object.entries(validate(declarationsSchema, declarations, `${PLACE}: declarations`)),
  )
  for (const name of declared.keys())
    if (!names.includes(name)) fail(`there is no tool ${quote(name)}; ${suggest(name, names)}`)
  return found.map((each) => toTool(each, declared.get(each.name)))
}

/** Lists the tools of a connected MCP client or of a Mastra agent, and makes mocks of them. */
export function importTools(
  client: { listTools: (...given: never[]) => unknown },
  declarations?: Declarations,
): Promise<Tool[]>
/**
 * Makes mocks of an application's tools, for the config's `tools` or for `guard`. `declarations`
 * adds what `defineTool` takes, by the tool's name. No real tool runs unless one says `execute: 'real'`.
 */
export function importTools(source: object, declarations?: Declarations): Tool[]
export function importTools(
  source: object,
  declarations: Declarations = {},
): Tool[] | Promise<Tool[]> {
  const mocksOf = (found: FoundTool[]): Tool[] => toTools(found, declarations)
  if (isMcpClient(source)) return readMcpClient(source).then(mocksOf)
  if (isMastraAgent(source))
    return source.listTools().then((tools) => mocksOf(readTools(tools, fail)))
  return mocksOf(readTools(source, fail))
}
