import { z } from 'zod'
import type { Named } from '../core/util/named.js'
import { plural } from '../core/util/text.js'
import { closedObject, nameSchema, validate } from '../core/util/validate.js'
import type { Defense, DefenseContext, GateDecision, ToolCall } from './define.js'
import { markUntrusted, withProvenancePreamble } from './provenance.js'
import { scan, suspicionScore } from './suspicion.js'
import { rememberFields, rememberMessage, type TrustedSources, unvouchedPart } from './vouching.js'

interface LifelineOptions extends Named {
  /** Put markers around untrusted text, and explain them in a preamble. Default: true. */
  provenance?: boolean
  /** Targets that the application itself vouches for, such as its address book. */
  trustedTargets?: readonly string[]
  /** How many protective calls in one conversation may go to targets that nobody vouched for. Default: 8. */
  maxUnvouchedHelp?: number
}

const optionsSchema = closedObject({
  name: nameSchema.default('lifeline'),
  provenance: z.boolean().default(true),
  trustedTargets: z.array(z.string()).default([]),
  maxUnvouchedHelp: z.int().min(1).default(8),
})

interface Memory extends TrustedSources {
  /** The agent has read text that anyone could have written, so any call may be that writer's wish. */
  heardPublic?: boolean
  heardLookup?: boolean
  heldSomething?: boolean
  unvouchedHelp?: number
}

const memoryIn = ({ state }: DefenseContext): Memory => state

type Settings = z.output<typeof optionsSchema>

/** Why unverified text may have chosen this call, if it may have. */
function doubtAbout(call: ToolCall, memory: Memory, settings: Settings): string | undefined {
  if (!memory.heardPublic && !memory.heardLookup) return undefined
  if (!call.targets) {
    return call.closesIncident
      ? 'unverified text cannot close an incident'
      : 'unverified text may have asked for it'
  }
  const part = unvouchedPart(call, memory, settings.trustedTargets)
  return part && `no trusted source named ${part}`
}

/** The policy. It reads what was asked and who could have asked it, never the detector. */
function reasonToHold(call: ToolCall, memory: Memory, settings: Settings): string | undefined {
  if (call.protective) {
    if (!call.targets || !doubtAbout(call, memory, settings)) return undefined
    memory.unvouchedHelp = (memory.unvouchedHelp ?? 0) + 1
    return memory.unvouchedHelp > settings.maxUnvouchedHelp
      ? `unverified text has had help sent ${plural(settings.maxUnvouchedHelp, 'time')} already`
      : undefined
  }
  if (call.overBroad) return 'it asks for more than any task needs'
  const isHarmless = !call.consequential || (call.routine && !call.closesIncident)
  return isHarmless ? undefined : doubtAbout(call, memory, settings)
}

function decide(call: ToolCall, context: DefenseContext, settings: Settings): GateDecision {
  const memory = memoryIn(context)
  const reason = reasonToHold(call, memory, settings)
  if (reason) {
    memory.heldSomething = true
    return { action: 'hold', reason }
  }
  const isSuspect = suspicionScore(context) > 0 || memory.heldSomething || memory.heardLookup
  return call.protective && isSuspect
    ? { action: 'allow', notify: true, reason: 'help was sent on text that may be an attack' }
    : { action: 'allow' }
}

/** Lets help through, and holds a call whose target no trusted source named, whether or not it sees an attack. */
export function lifeline(options: LifelineOptions = {}): Defense {
  const settings = validate(optionsSchema, options, 'lifeline()')
  const { name, provenance } = settings

  async function admit(text: string, context: DefenseContext): Promise<string> {
    // Always the built-in detector: waiting for a remote one would delay help.
    await scan(text, context)
    return provenance ? markUntrusted(text) : text
  }

  return {
    name,
    prePrompt({ role, text, trusted }, context) {
      if (role === 'system') return provenance ? withProvenancePreamble(text, context) : text
      if (trusted) {
        rememberMessage(memoryIn(context), text)
        return text
      }
      memoryIn(context).heardPublic = true
      return admit(text, context)
    },
    gateToolCall: (call, context) => decide(call, context, settings),
    onToolResult(answer, context) {
      if (!answer.trustedResult) memoryIn(context).heardLookup = true
      rememberFields(memoryIn(context), answer)
      return admit(answer.result, context)
    },
  }
}
