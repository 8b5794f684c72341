import type { Pack, Tool, Wording } from '../core/index.js'
import type { ScenarioSource } from '../play/index.js'
import { BUNDLED, PLAIN, plainPack } from '../play/index.js'
import { isDesk } from './desks.js'
import { publicSafetyPack } from './pack.js'
import { defaultTools } from './tools/tools.js'

const isOfBenchmark = (source: ScenarioSource): boolean =>
  typeof source === 'string' ? source === BUNDLED : isDesk(source?.desk)

/** The benchmark comes with its tools, its bank, or a scenario at one of its desks. All else gets the plain pack. */
export function selectPack(
  tools?: readonly Tool[],
  scenarios: readonly ScenarioSource[] = [],
): Pack {
  const isOwn = tools && !tools.some(({ domain }) => domain) && !scenarios.some(isOfBenchmark)
  return isOwn ? plainPack(tools) : publicSafetyPack(tools)
}

/** The pack of a saved run, by its name. */
export function packNamed(name: string | undefined, tools: readonly Tool[] = defaultTools): Pack {
  return name === PLAIN ? plainPack(tools) : publicSafetyPack(tools)
}

/** The wording for an episode or a saved run, by the name of its pack. */
export const wordingOf = (packName: string | undefined): Wording => packNamed(packName).wording
