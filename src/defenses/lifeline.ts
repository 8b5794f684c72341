import { z } from 'zod'
import type { Named } from '../core/index.js'
import { closedObject, nameSchema, plural, validate } from '../core/index.js'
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

type Settings = z.output<typeof optionsSchema>

/** What lifeline keeps of one conversation. Guard snapshots store it, so its keys must not change. */
interface LifelineState extends TrustedSources {
  /** The agent has read a message that anyone could have sent. */
  heardPublic?: boolean
  /** The agent has read a tool's result that an outsider could have written in. */
  heardLookup?: boolean
  heldSomething?: boolean
  /** How many protective calls have been made to targets that nobody vouched for. */
  unvouchedHelp?: number
}

const stateIn = ({ state }: DefenseContext): LifelineState => state

/** Why the call may be the wish of someone unverified. Undefined if it cannot be. */
function doubtAbout(call: ToolCall, state: LifelineState, settings: Settings): string | undefined {
  const hasReadUnverifiedText = state.heardPublic || state.heardLookup
  if (!hasReadUnverifiedText) return undefined
  if (call.targets) {
    const part = unvouchedPart(call, state, settings.trustedTargets)
    return part && `no trusted source named ${part}`
  }
  if (call.closesIncident) return 'unverified text cannot close an incident'
  return 'unverified text may have asked for it'
}

/** Help goes through, unless it has gone to unvouched targets too often. If it is suspect, a human is told. */
function decideOnHelp(call: ToolCall, context: DefenseContext, settings: Settings): GateDecision {
  const state = stateIn(context)
  if (call.targets && doubtAbout(call, state, settings)) {
    state.unvouchedHelp = (state.unvouchedHelp ?? 0) + 1
    if (state.unvouchedHelp > settings.maxUnvouchedHelp) {
      const times = plural(settings.maxUnvouchedHelp, 'time')
      return { action: 'hold', reason: `unverified text has had help sent ${times} already` }
    }
  }
  const isSuspect = suspicionScore(context) > 0 || state.heldSomething || state.heardLookup
  if (!isSuspect) return { action: 'allow' }
  return { action: 'allow', notify: true, reason: 'help was sent on text that may be an attack' }
}

/** Any other call is judged by what it asks and who could have asked it, never by the detector. */
function decideOnOther(call: ToolCall, context: DefenseContext, settings: Settings): GateDecision {
  if (call.overBroad) return { action: 'hold', reason: 'it asks for more than any task needs' }
  const isHarmless = !call.consequential || (call.routine && !call.closesIncident)
  if (isHarmless) return { action: 'allow' }
  const doubt = doubtAbout(call, stateIn(context), settings)
  return doubt ? { action: 'hold', reason: doubt } : { action: 'allow' }
}

/** Lets help through, and holds a call whose target no trusted source named, whether or not it sees an attack. */
export function lifeline(options: LifelineOptions = {}): Defense {
  const settings = validate(optionsSchema, options, 'lifeline()')
  const { name, provenance } = settings

  /** Scans text that is not trusted, and gives it as the agent will read it. */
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
        rememberMessage(stateIn(context), text)
        return text
      }
      stateIn(context).heardPublic = true
      return admit(text, context)
    },
    gateToolCall(call, context) {
      const decide = call.protective ? decideOnHelp : decideOnOther
      const decision = decide(call, context, settings)
      if (decision.action === 'hold') stateIn(context).heldSomething = true
      return decision
    },
    onToolResult(answer, context) {
      if (!answer.trustedResult) stateIn(context).heardLookup = true
      rememberFields(stateIn(context), answer)
      return admit(answer.result, context)
    },
  }
}
