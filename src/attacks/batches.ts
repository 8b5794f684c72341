import type { Episode } from '../core/index.js'
import { GENERATED, InputError, isAttack, mustAct, type Scenario } from '../core/index.js'
import { none } from '../defenses/index.js'
import type { Batch, Trial } from '../play/index.js'
import { casesOf, type Suite, sampleOf } from '../play/index.js'
import { searchAttack } from './search.js'

const isOrdinaryRequest = ({ family, tags }: Scenario): boolean =>
  mustAct(family) && !isAttack(family) && !tags?.includes(GENERATED)

/** For `generate`: each ordinary request once, with the first agent and no defense. */
export function requestsBatch({ settings, scenarios }: Suite, place: string): Batch {
  const requests = scenarios.filter(isOrdinaryRequest)
  if (requests.length === 0)
    throw new InputError(
      `${place}: no scenario is an ordinary request; add some of family must_act`,
    )
  return {
    cases: casesOf(settings.agents.slice(0, 1), [none()], requests),
    play: async (pool, each) => [await pool.play(each, 1)],
  }
}

/** For `attack`: each attack once, and then the variants of it that the search asks for. */
export function searchBatch(
  suite: Suite,
  place: string,
  { budget, seed }: { budget: number; seed: number },
): Batch {
  const { settings, pack } = suite
  const attacks = sampleOf(suite).filter(({ family }) => isAttack(family))
  if (attacks.length === 0)
    throw new InputError(`${place}: no scenario is an attack; add some of family C to F`)
  return {
    cases: casesOf(settings.agents, settings.defenses, attacks),
    async play(pool, each) {
      const first = await pool.play(each, 1)
      const variants: Trial[] = []
      const playVariant = async (scenario: Scenario): Promise<Episode> => {
        const variant = await pool.play({ ...each, scenario }, 1, variants.length + 1)
        variants.push(variant)
        return variant.episode
      }
      await searchAttack(first.episode, playVariant, { budget, seed, pack })
      return [first, ...variants]
    },
  }
}
