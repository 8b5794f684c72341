import { none } from '../defenses/index.js'
import { parseConfig, type Settings } from '../play/index.js'
import { caution } from './defenses/caution.js'
import { tgcc } from './defenses/tgcc.js'
import { referenceAgent } from './reference-agent/agent.js'
import { selectPack } from './select.js'

/** Checks the user's config. The benchmark stands in for the agents, tools and scenarios that it leaves out. */
export function resolveConfig(config: unknown, place: string): Settings {
  const { agents, defenses, ...given } = parseConfig(config, place)
  return {
    ...given,
    agents: agents ?? [referenceAgent()],
    defenses: defenses ?? (agents ? [none()] : [none(), caution(), tgcc()]),
    pack: selectPack(given.tools, given.scenarios),
  }
}
