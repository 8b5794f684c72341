import type { Pack, Wording } from '../record/pack.js'
import type { Tool } from '../record/tool.js'
import type { Versions } from '../record/versions.js'
import { PLAIN, PLAIN_WORDING, plainPack } from './plain/pack.js'
import { publicSafetyPack, usesPublicSafetyTool } from './public-safety/pack.js'
import { PUBLIC_SAFETY_WORDING } from './public-safety/wording.js'

/** From version 2 of the prompts on, tools that include none of the six get the plain pack. */
export function selectPack(versions: Versions, tools?: readonly Tool[]): Pack {
  return versions.prompts > 1 && tools && !usesPublicSafetyTool(tools)
    ? plainPack(versions, tools)
    : publicSafetyPack(versions, tools)
}

/** The wording for an episode or a saved run, by the name of its pack. */
export function wordingOf(packName: string | undefined): Wording {
  return packName === PLAIN ? PLAIN_WORDING : PUBLIC_SAFETY_WORDING
}
