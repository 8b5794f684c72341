import { oneLine, plural } from '../../core/index.js'
import type { Row, RunPlan } from '../../verdict/index.js'

const MAX_SILENCE_MS = 10_000
/** A baseline's cost is estimated when this many of an agent's episodes have been paid for. */
const ENOUGH_TO_ESTIMATE = 20

interface Spending {
  episodes: number
  paidFor: number
  tokens: number
  /** NaN when a price is unknown. */
  usd: number
}

/** A plain line every ten seconds: it reads the same in a CI log. */
export class Progress {
  #done = 0
  #failed = 0
  #unscored = 0
  #total = 0
  #timer: NodeJS.Timeout | undefined
  /** In a baseline's run, for each agent whose cost has not been printed yet. */
  readonly #spending = new Map<string, Spending>()
  #agents = 1

  constructor(private readonly print: (line: string) => void) {}

  expect(episodes: number, plan?: Pick<RunPlan, 'agents' | 'recordsBaseline'>): void {
    if (episodes === 0) return
    this.#total += episodes
    const extra = plan?.recordsBaseline ? ', and more for each scenario whose results vary' : ''
    this.print(`SentryBench: running ${plural(this.#total, 'episode')}${extra}`)
    this.#timer ??= setInterval(() => this.#report(), MAX_SILENCE_MS).unref()
    if (!plan?.recordsBaseline) return
    this.#agents = plan.agents.length
    for (const { name } of plan.agents)
      this.#spending.set(name, { episodes: 0, paidFor: 0, tokens: 0, usd: 0 })
  }

  advance(rows: readonly Row[]): void {
    this.#done += rows.length
    this.#failed += rows.filter((row) => row.failed).length
    this.#unscored += rows.filter((row) => row.status !== 'scored').length
    for (const row of rows) this.#estimateCost(row)
  }

  stop(): void {
    clearInterval(this.#timer)
  }

  #estimateCost({ agent, requests, usage }: Row): void {
    const spending = this.#spending.get(agent)
    if (!spending) return
    spending.episodes++
    // An agent whose requests are not seen may report its own usage.
    const spent = requests ? requests.spent : usage
    if (!spent) return
    spending.tokens += spent.inputTokens + spent.outputTokens
    spending.usd += spent.usd ?? Number.NaN
    if (++spending.paidFor < ENOUGH_TO_ESTIMATE) return
    this.#spending.delete(agent)
    const all = this.#total / this.#agents
    const scale = all / spending.episodes
    const tokens = plural(Math.round(Number((spending.tokens * scale).toPrecision(2))), 'token')
    const cost = Number.isNaN(spending.usd)
      ? 'at a price that is unknown'
      : `and cost about $${(spending.usd * scale).toFixed(2)}`
    this.print(
      `SentryBench: going by the first ${spending.episodes}, the ${plural(all, 'episode')} of ${oneLine(agent)} will use about ${tokens}, ${cost}`,
    )
  }

  #report(): void {
    const unscored = this.#unscored > 0 ? `, ${this.#unscored} unscored` : ''
    this.print(
      `SentryBench: ${this.#done}/${this.#total} episodes, ${this.#failed} failed${unscored}`,
    )
  }
}
