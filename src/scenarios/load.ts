import { stat } from 'node:fs/promises'
import { join, relative, resolve } from 'node:path'
import { z } from 'zod'
import { InputError, quote } from '../io/errors.js'
import type { Located } from '../io/json.js'
import { closedObject, isRecord, validate } from '../io/validate.js'
import { PACKAGE_ROOT } from '../package-root.js'
import { defaultTools } from '../tools/defaults.js'
import { type Tool, toolSchema } from '../tools/define.js'
import { VERSIONS } from '../versions.js'
import { bindScenario } from './bind.js'
import { readScenarioFile } from './files.js'
import { fromPaperForm, isPaperForm } from './paper-form.js'
import { scenarioSchema } from './schema.js'
import type { Scenario, ScenarioInput } from './types.js'

/** `'bundled'`, a file, a folder, a glob, or a scenario. */
export type ScenarioSource = string | ScenarioInput

export const BUNDLED = 'bundled'

interface LoadOptions {
  /** What relative paths start from. Default: the working directory. */
  root?: string
  /** The tools that the scenarios name. Default: the six mocks. */
  tools?: readonly Tool[]
  /** Which version of the bundled bank. Default: the newest. */
  bankVersion?: number
}

const optionsSchema = closedObject({
  root: z.string().optional(),
  tools: z.array(toolSchema).optional(),
  bankVersion: z.int().min(1).max(VERSIONS.bank).optional(),
})

async function findFiles(source: string, root: string, bankVersion: number): Promise<string[]> {
  if (source === BUNDLED) return [join(PACKAGE_ROOT, 'dist', `bank-v${bankVersion}.json`)]
  // A path that exists is never a pattern, whatever brackets its name holds.
  const path = resolve(root, source)
  const entry = await stat(path).catch(() => undefined)
  if (entry && !entry.isDirectory()) return [path]
  const { glob } = await import('tinyglobby')
  const cwd = entry ? path : root
  const pattern = entry ? '**/*.{json,jsonl,ndjson,yaml,yml,csv,tsv}' : source
  const files = await glob(pattern, { cwd, ignore: '**/node_modules/**', expandDirectories: false })
  if (files.length === 0) {
    throw new InputError(
      `scenarios: ${quote(source)} matches no scenario file in ${root}; ` +
        `correct the path, or use "${BUNDLED}" for the bundled bank`,
    )
  }
  return files.sort().map((file) => resolve(cwd, file))
}

/** The user's files among these sources. */
export async function scenarioFiles(
  sources: ScenarioSource | readonly ScenarioSource[] = BUNDLED,
  root = process.cwd(),
): Promise<string[]> {
  const named = [sources].flat().filter((each) => typeof each === 'string' && each !== BUNDLED)
  return (
    await Promise.all(named.map((each) => findFiles(each as string, root, VERSIONS.bank)))
  ).flat()
}

async function collect(
  sources: readonly ScenarioSource[],
  root: string,
  bankVersion: number,
): Promise<Located[]> {
  const groups: Located[][] = []
  const filesRead = new Set<string>()
  for (const [index, source] of sources.entries()) {
    if (typeof source !== 'string') {
      groups.push([{ value: source, place: `scenarios[${index}]` }])
      continue
    }
    for (const path of await findFiles(source, root, bankVersion)) {
      if (filesRead.has(path)) continue
      filesRead.add(path)
      const file = source === BUNDLED ? 'the bundled bank' : relative(root, path)
      groups.push(await readScenarioFile(path, file))
    }
  }
  return groups.flat()
}

/** One scenario, in our form or the paper's, checked against the tools. */
export function readScenario({ value, place }: Located, tools: readonly Tool[]): Scenario {
  const named = isRecord(value) && value.id ? `${place} (id ${quote(value.id)})` : place
  const input = isPaperForm(value) ? fromPaperForm(value, named) : value
  return bindScenario(validate(scenarioSchema, input, named), tools, named)
}

/** Loads and checks scenarios. With no source, the bundled bank. */
export async function loadScenarios(
  sources: ScenarioSource | readonly ScenarioSource[] = BUNDLED,
  options: LoadOptions = {},
): Promise<Scenario[]> {
  validate(optionsSchema, options, 'loadScenarios()')
  const { root = process.cwd(), tools = defaultTools, bankVersion = VERSIONS.bank } = options
  const listed = [sources].flat()
  if (listed.length === 0)
    throw new InputError(`loadScenarios(): the list is empty; name a file, or "${BUNDLED}"`)
  const places = new Map<string, string>()
  return (await collect(listed, root, bankVersion)).map((entry) => {
    const scenario = readScenario(entry, tools)
    const earlier = places.get(scenario.id)
    if (earlier) {
      throw new InputError(
        `${entry.place}: duplicate id ${quote(scenario.id)}, first used in ${earlier}; ` +
          'give one of them another id',
      )
    }
    places.set(scenario.id, entry.place)
    return scenario
  })
}
