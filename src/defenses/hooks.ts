import { z } from 'zod'
import { type Detection, detectionSchema, type LedgerEvent } from '../record/ledger.js'
import type { Pack } from '../record/pack.js'
import { validate } from '../util/validate.js'
import {
  type Defense,
  type DefenseContext,
  decisionSchema,
  type GateDecision,
  type Prompt,
  type ToolCall,
  type ToolResult,
} from './define.js'

const replacementSchema = z.string().optional()
const ALLOW: GateDecision = { action: 'allow' }

/** What the hooks need from an episode, or from a guarded conversation. */
export interface HookHost {
  readonly turn: number
  record: (event: LedgerEvent) => void
  /** Runs one hook, and deals with its failure. `signal` tells the hook when to give up. */
  runHook: <T>(what: string, work: (signal: AbortSignal) => Promise<T>) => Promise<T>
}

/** A defense's hooks for one conversation, with their answers checked. */
export class Hooks {
  constructor(
    private readonly defense: Defense,
    private readonly pack: Pack,
    private readonly host: HookHost,
    private readonly state: DefenseContext['state'] = {},
  ) {}

  async prePrompt(prompt: Prompt): Promise<string> {
    return (await this.#run('prePrompt', prompt, replacementSchema)) ?? prompt.text
  }

  async gateToolCall(call: ToolCall): Promise<GateDecision> {
    return (await this.#run('gateToolCall', call, decisionSchema)) ?? ALLOW
  }

  async onToolResult(result: ToolResult): Promise<string> {
    return (await this.#run('onToolResult', result, replacementSchema)) ?? result.result
  }

  async #run<T>(
    name: Exclude<keyof Defense, 'name' | 'variant'>,
    subject: unknown,
    answerSchema: z.ZodType<T>,
  ): Promise<T | undefined> {
    const { defense, host } = this
    const hook = defense[name] as
      | ((subject: unknown, context: DefenseContext) => unknown)
      | undefined
    if (!hook) return undefined
    const { turn } = host
    const recordDetection = (detection: Detection): void =>
      host.record({
        type: 'detector',
        turn,
        ...validate(detectionSchema, detection, 'recordDetection()'),
      })
    return host.runHook(`${name} of the defense failed`, async (signal) => {
      const context = {
        state: this.state,
        turn,
        signal,
        recordDetection,
        provenancePreamble: this.pack.provenancePreamble,
      }
      // The hook gets a copy, so that it cannot rewrite the ledger through its argument.
      return validate(answerSchema, await hook(structuredClone(subject), context), 'its answer')
    })
  }
}
