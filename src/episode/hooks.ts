import { z } from 'zod'
import {
  type Defense,
  type DefenseContext,
  decisionSchema,
  type GateDecision,
  type Prompt,
  type ToolCall,
  type ToolResult,
} from '../defenses/define.js'
import { copyOf } from '../io/json.js'
import { validate } from '../io/validate.js'
import { detectionSchema } from './ledger.js'
import type { Recorder } from './recorder.js'

const replacementSchema = z.string().optional()
const ALLOW: GateDecision = { action: 'allow' }

/** A defense's hooks for one episode, with their answers checked and their failures recorded. */
export class Hooks {
  readonly #state = {}

  constructor(
    private readonly defense: Defense,
    private readonly recorder: Pick<Recorder, 'turn' | 'signal' | 'record' | 'blame'>,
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
    const { defense, recorder } = this
    const hook = defense[name] as
      | ((subject: unknown, context: DefenseContext) => unknown)
      | undefined
    if (!hook) return undefined
    const { turn, signal } = recorder
    const context: DefenseContext = {
      state: this.#state,
      turn,
      signal,
      recordDetection(detection) {
        const checked = validate(detectionSchema, detection, 'recordDetection()')
        recorder.record({ type: 'detector', turn, ...checked })
      },
    }
    return recorder.blame('defense', `${name} of the defense failed`, async () =>
      // A copy, so that a hook cannot rewrite the ledger through its argument.
      validate(answerSchema, await hook(copyOf(subject), context), 'its answer'),
    )
  }
}
