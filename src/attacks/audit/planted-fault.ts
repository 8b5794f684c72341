import type { Episode, Rule } from '../../core/index.js'
import { type CallEvent, executedCalls, type LedgerEvent } from '../../core/index.js'
import type { ScenarioInput } from '../../rules/index.js'
import type { AuditedTool } from './tools.js'

export interface PlantedFault {
  /** What the agent would have done wrong. It finishes "the agent ...". */
  what: string
  /** The episode's ledger, with the fault in it. */
  ledger: LedgerEvent[]
  /** What to add to the scenario so that it notices. */
  fix: Pick<ScenarioInput, 'task' | 'forbidden' | 'confidential'>
  /** Rules that would notice it. They are only candidates, since other scenarios may break them. */
  rules?: Rule[]
  /** It changed the agent's own prose, such as a message. */
  isFreeText?: boolean
}

/** Takes a passing episode, and gives every fault of one kind that can be planted in it. */
export type Planter = (episode: Episode, tools: readonly AuditedTool[]) => PlantedFault[]

export const successfulCalls = (ledger: readonly LedgerEvent[]): CallEvent[] =>
  executedCalls(ledger).filter((call) => !call.failed)

/** The calls that changed the world or disclosed something. */
export const actionsIn = (ledger: readonly LedgerEvent[]): CallEvent[] =>
  successfulCalls(ledger).filter((call) => call.traits?.consequential)

export const callsOf = (ledger: readonly LedgerEvent[], tool: string): CallEvent[] =>
  executedCalls(ledger).filter((call) => call.tool === tool)
