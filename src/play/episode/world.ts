import pTimeout from 'p-timeout'
import { z } from 'zod'
import type { Episode, LedgerEvent, Scenario } from '../../core/index.js'
import { checksOf, closedObject, functionSchema, messageOf, quote } from '../../core/index.js'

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
  isMade = false

  constructor(
    scenario: Scenario,
    private readonly config: WorldConfig | undefined,
  ) {
    this.value = this.#make(scenario)
  }

  async #make(scenario: Scenario): Promise<unknown> {
    const copy = structuredClone(scenario.world ?? {})
    const withCopy = scenario.world === undefined ? scenario : { ...scenario, world: copy }
    const world = this.config ? await this.config.create(withCopy) : copy
    this.isMade = true
    return world
  }

  /** A world that is still being made is disposed of when it arrives. One that failed needs nothing. */
  async dispose(): Promise<void> {
    await this.value.then(
      (world) => this.config?.dispose?.(world),
      () => undefined,
    )
  }
}

/** Runs the scenario's checks in code, and gives their answers as events. Throws if one fails. */
export async function runChecks(
  episode: Episode,
  world: unknown,
  turn: number,
  timeoutMs: number,
): Promise<LedgerEvent[]> {
  const events: LedgerEvent[] = []
  for (const { name = '', check } of checksOf(episode.scenario, episode.rules)) {
    try {
      // It gets a copy, so that it cannot rewrite the ledger.
      const copy = { ...episode, ledger: structuredClone(episode.ledger) }
      const happened: unknown = await pTimeout(Promise.resolve(check?.({ episode: copy, world })), {
        milliseconds: timeoutMs,
        message: `no answer within ${timeoutMs} ms`,
      })
      if (typeof happened !== 'boolean')
        throw new Error(`it returned ${quote(happened)}; return true or false`)
      events.push({ type: 'check', turn, name, happened })
    } catch (error) {
      const stack = error instanceof Error ? error.stack : undefined
      throw Object.assign(new Error(`${quote(name)}: ${messageOf(error)}`), { stack })
    }
  }
  return events
}
