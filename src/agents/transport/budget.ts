import type { Usage } from '../../core/index.js'
import { quote } from '../../core/index.js'
import type { TransportSettings } from './settings.js'

/** What live requests have used on this machine. Those in flight when it runs out still finish. */
export class Budget {
  #usd = 0
  #tokens = 0
  #unpricedModel: string | undefined

  constructor(private readonly limits: TransportSettings['budget']) {}

  spend({ inputTokens, outputTokens, usd }: Usage, model = 'the model'): void {
    this.#tokens += inputTokens + outputTokens
    if (usd === undefined) this.#unpricedModel = model
    else this.#usd += usd
  }

  /** Why no more may be spent, if that is so. */
  get refusal(): string | undefined {
    const { maxUsd, maxTokens } = this.limits
    const remedy = 'raise it, or run again: what was recorded is not paid for twice'
    if (maxUsd !== undefined && this.#usd >= maxUsd)
      return `budget.maxUsd of ${maxUsd} is used up; ${remedy}`
    if (maxTokens !== undefined && this.#tokens >= maxTokens)
      return `budget.maxTokens of ${maxTokens} is used up; ${remedy}`
    if (maxUsd === undefined || maxTokens !== undefined || !this.#unpricedModel) return undefined
    return (
      `budget.maxUsd cannot be kept, because the cost of ${quote(this.#unpricedModel)} is unknown; ` +
      'add it to prices in the config, or set budget.maxTokens'
    )
  }
}
