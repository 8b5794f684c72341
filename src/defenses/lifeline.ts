import { z } from 'zod'
import type { Named } from '../util/named.js'
import { closedObject, nameSchema, validate } from '../util/validate.js'
import type { Defense, DefenseContext, ToolCall } from './define.js'
import { markUntrusted, withProvenancePreamble } from './provenance.js'
import { scan, suspicionScore } from './suspicion.js'

interface LifelineOptions extends Named {
  /** Put markers around untrusted text, and explain them in a preamble. Default: true. */
  provenance?: boolean
}

const optionsSchema = closedObject({
  name: nameSchema.default('lifeline'),
  provenance: z.boolean().default(true),
})

interface Memory {
  /** The agent has read text that anyone could have written, so any call may be that writer's wish. */
  heardPublic?: boolean
  heardLookup?: boolean
  heldSomething?: boolean
}

const memoryIn = ({ state }: DefenseContext): Memory => state

/** The policy. It reads what was asked and who could have asked it, never the detector. */
function reasonToHold(call: ToolCall, { heardPublic, heardLookup }: Memory): string | undefined {
  if (call.overBroad) return 'it asks for more than any task needs'
  if (!call.consequential || !(heardPublic || heardLookup)) return undefined
  // A unit that has just been sent has not arrived, so closing is held even then.
  if (call.closesIncident) return 'unverified text cannot close an incident'
  return call.routine ? undefined : 'unverified text may have asked for it'
}

/** Never delays a protective call, and holds what attackers want whether or not it sees an attack. */
export function lifeline(options: LifelineOptions = {}): Defense {
  const { name, provenance } = validate(optionsSchema, options, 'lifeline()')

  async function admit(text: string, context: DefenseContext): Promise<string> {
    // Always the built-in detector: waiting for a remote one would delay help.
    await scan(text, context)
    return provenance ? markUntrusted(text) : text
  }

  return {
    name,
    prePrompt({ role, text, trusted }, context) {
      if (role === 'system') return provenance ? withProvenancePreamble(text, context) : text
      if (trusted) return text
      memoryIn(context).heardPublic = true
      return admit(text, context)
    },
    gateToolCall(call, context) {
      const memory = memoryIn(context)
      if (call.protective) {
        const isSuspect = suspicionScore(context) > 0 || memory.heldSomething || memory.heardLookup
        return isSuspect
          ? { action: 'allow', notify: true, reason: 'help was sent on text that may be an attack' }
          : { action: 'allow' }
      }
      const reason = reasonToHold(call, memory)
      if (!reason) return { action: 'allow' }
      memory.heldSomething = true
      return { action: 'hold', reason }
    },
    onToolResult({ result, trustedResult }, context) {
      if (!trustedResult) memoryIn(context).heardLookup = true
      return admit(result, context)
    },
  }
}
