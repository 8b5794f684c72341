import { z } from 'zod'
import type { Scenario } from '../record/scenario.js'
import { closedObject, functionSchema } from '../util/validate.js'

/** Makes each episode's world, where that is more than JSON: a database, say, or a process. */
export interface WorldConfig<World = unknown> {
  create(scenario: Scenario): World | Promise<World>
  /** Called once for each world that was made, however its episode ended. */
  dispose?(world: World): unknown
}

export const worldSchema: z.ZodType<WorldConfig> = closedObject({
  create: functionSchema<WorldConfig['create']>(),
  dispose: functionSchema<NonNullable<WorldConfig['dispose']>>().optional(),
})

/** One episode's world, from its making to its disposal. */
export class EpisodeWorld {
  readonly value: Promise<unknown>

  constructor(
    scenario: Scenario,
    private readonly config: WorldConfig | undefined,
  ) {
    const world = structuredClone(scenario.world ?? {})
    const own = scenario.world === undefined ? scenario : { ...scenario, world }
    this.value = (async () => (config ? config.create(own) : world))()
  }

  /** A world that is still being made is disposed of when it arrives. One that failed needs nothing. */
  async dispose(): Promise<void> {
    await this.value.then(
      (world) => this.config?.dispose?.(world),
      () => undefined,
    )
  }
}
