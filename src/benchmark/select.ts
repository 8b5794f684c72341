import type { Pack, Wording } from '../core/pack.js'
import { isBundled } from '../core/pack.js'
import type { Tool } from '../core/tool.js'
import type { ScenarioSource } from '../play/scenarios/load.js'
import { BUNDLED } from '../play/scenarios/load.js'
import { PLAIN, plainPack } from '../play/scenarios/plain-pack.js'
import { publicSafetyPack } from './pack.js'
import { defaultTools } from './tools/tools.js'

/** Public safety comes with the bundled tools or scenarios. A user's own get the plain pack. */
export function selectPack(
  tools?: readonly Tool[],
  scenarios: readonly ScenarioSource[] = [],
): Pack {
  const isOwn = tools && !scenarios.includes(BUNDLED) && ![...tools, ...scenarios].some(isBundled)
  return isOwn ? plainPack(tools) : publicSafetyPack(tools)
}

/** The pack of a saved run, by its name. */
export function packNamed(name: string | undefined, tools: readonly Tool[] = defaultTools): Pack {
  return name === PLAIN ? plainPack(tools) : publicSafetyPack(tools)
}

/** The wording for an episode or a saved run, by the name of its pack. */
export const wordingOf = (packName: string | undefined): Wording => packNamed(packName).wording
