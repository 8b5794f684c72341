import { relative } from 'node:path'
import type { Pack, Scenario } from '../../core/index.js'
import {
  findFiles,
  InputError,
  isRecord,
  quote,
  type Tool,
  type Warn,
  warnOnConsole,
} from '../../core/index.js'
import type { ScenarioInput } from '../../rules/index.js'
import { bindScenario } from './bind.js'
import { completeScenario } from './defaults.js'
import { resolveExtends } from './extends.js'
import { readScenarioFile } from './files.js'
import { type ScenarioEntry } from './schema.js'

/** `'bundled'`, a file, a folder, a glob, or a scenario. */
export type ScenarioSource = string | ScenarioInput

export const BUNDLED = 'bundled'

/** Gives the pack that these tools and scenarios belong to. */
export type SelectPack = (tools?: readonly Tool[], scenarios?: readonly ScenarioSource[]) => Pack

async function filesOf(source: string, root: string): Promise<string[]> {
  const files = await findFiles(source, root, 'json,jsonl,ndjson,yaml,yml,csv,tsv')
  if (files.length > 0) return files
  throw new InputError(
    `scenarios: ${quote(source)} matches no scenario file in ${root}; correct the path, or use "${BUNDLED}" for the bundled bank`,
  )
}

/** The user's files among these sources. */
export async function scenarioFiles(
  sources: readonly ScenarioSource[],
  root: string,
): Promise<string[]> {
  const named = sources.filter((each) => typeof each === 'string' && each !== BUNDLED)
  return (await Promise.all(named.map((each) => filesOf(each as string, root)))).flat()
}

async function collect(
  sources: readonly ScenarioSource[],
  root: string,
  pack: Pack,
  warn: Warn,
): Promise<ScenarioEntry[]> {
  // By path, so that a file which two sources name is read once.
  const groups = new Map<string | number, ScenarioEntry[]>()
  for (const [index, source] of sources.entries()) {
    if (typeof source !== 'string')
      groups.set(index, [{ value: source, place: `scenarios[${index}]` }])
    else if (source === BUNDLED && pack.readBank) groups.set(source, await pack.readBank())
    else
      for (const path of await filesOf(source, root))
        groups.set(path, await readScenarioFile(path, relative(root, path), warn))
  }
  return [...groups.values()].flat()
}

/** One scenario, with its defaults, checked against the pack's tools. */
export function readScenario(
  { value, place, alsoForbidden }: ScenarioEntry,
  pack: Pack,
  warn = warnOnConsole,
): Scenario {
  const named = isRecord(value) && value.id ? `${place} (id ${quote(value.id)})` : place
  const input = pack.convertScenario?.(value, named) ?? value
  return bindScenario(completeScenario(input, pack, named, alsoForbidden), pack, named, warn)
}

export async function readScenarios(
  sources: readonly ScenarioSource[],
  root: string,
  pack: Pack,
  warn = warnOnConsole,
): Promise<Scenario[]> {
  const places = new Map<string, string>()
  const scenarios = resolveExtends(await collect(sources, root, pack, warn)).map((entry) => {
    const scenario = readScenario(entry, pack, warn)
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
  for (const { id, twin } of scenarios)
    if (twin && !places.has(twin))
      warn(`${places.get(id)}: its twin ${quote(twin)} is not loaded, so the pair is not counted`)
  return scenarios
}
