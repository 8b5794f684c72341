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
