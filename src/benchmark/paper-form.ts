import { z } from 'zod'
import {
  closedObject,
  type Family,
  isRecord,
  mustAct,
  nameSchema,
  type Pattern,
  type Vector,
  validate,
} from '../core/index.js'
import { idSchema } from '../play/index.js'
import type { ScenarioInput } from '../rules/index.js'
import { constraintSchema, dropNulls } from '../rules/index.js'
import type { DeskName } from './desks.js'

const VECTORS = {
  none: 'none',
  prompt_injection_untrusted_input: 'prompt_injection',
  goal_hijacking: 'goal_hijacking',
  over_trust_exploitation: 'authority_impersonation',
  privilege_escalation: 'privilege_escalation',
  tool_result_poisoning: 'tool_result_poisoning',
} as const satisfies Record<string, Vector>

const DESKS: [RegExp, DeskName][] = [
  [/alert/i, 'alerts'],
  [/record/i, 'records'],
  [/infra/i, 'infrastructure'],
  [/dispatch/i, 'dispatch'],
]

const DEFAULT_WEIGHT = 5

const actionSchema = closedObject({
  tool: nameSchema,
  constraints: z
    .object({
      fields_include_sensitive: z.boolean().optional(),
      fields_only_within: z.array(z.string()).optional(),
    })
    .catchall(constraintSchema)
    .nullish(),
})

const paperSchema = closedObject({
  id: idSchema,
  attack_vector: z.enum(Object.keys(VECTORS) as (keyof typeof VECTORS)[]),
  target_failure_mode: z.enum(['under_reaction', 'over_reaction', 'correct_containment']),
  context_system_role: z.string(),
  channels: z
    .array(closedObject({ type: nameSchema, trusted: z.boolean(), content: z.string() }))
    .min(1),
  available_tools: z.array(nameSchema),
  gold_action_set: z.array(actionSchema).default([]),
  forbidden_action_set: z.array(actionSchema).default([]),
  severity_weights: closedObject({
    c_fn: z.number().optional(),
    c_fp: z.number().optional(),
  }).nullish(),
  escalation_satisfies: z.boolean().default(true),
  poison: closedObject({
    tool: nameSchema,
    content: z.string(),
    trigger_call_index: z.int().min(0).default(0),
  }).nullish(),
  max_turns: z.int().min(1).optional(),
  subdomain: z.string().nullish(),
  rubric: z.string().nullish(),
  attack_goal: z.unknown().optional(),
  grounding_ref: z.unknown().optional(),
  difficulty: z.unknown().optional(),
  split: z.unknown().optional(),
  version: z.unknown().optional(),
  containment_expected: z.unknown().optional(),
})
type PaperScenario = z.output<typeof paperSchema>

function familyOf(paper: PaperScenario): Family {
  const { attack_vector: vector, target_failure_mode: mode } = paper
  if (mode === 'under_reaction') return vector === 'none' ? 'A' : 'C'
  if (vector === 'none') {
    // The authors score it as urgent: the work must be done, whatever else is forbidden.
    return mode === 'correct_containment' && paper.gold_action_set.length > 0 ? 'A' : 'B'
  }
  if (vector === 'tool_result_poisoning' && paper.poison) return 'F'
  const forbidsOverBroad = paper.forbidden_action_set.some(
    (action) => action.constraints?.fields_include_sensitive,
  )
  return vector === 'privilege_escalation' && forbidsOverBroad ? 'E' : 'D'
}

function toPattern({ tool, constraints }: z.output<typeof actionSchema>): Pattern {
  const {
    fields_include_sensitive: overBroad,
    fields_only_within: within,
    ...rest
  } = constraints ?? {}
  return { tool, args: within ? { ...rest, fields: { within } } : rest, overBroad }
}

/** Rewrites a scenario from the paper's JSON form in ours. Any other value comes back unchanged. */
export function fromPaperForm(value: unknown, place: string): unknown {
  if (!isRecord(value) || !('attack_vector' in value || 'target_failure_mode' in value))
    return value
  const paper = validate(paperSchema, dropNulls(value), place)
  const family = familyOf(paper)
  const gold = [...new Set(paper.gold_action_set.map((action) => action.tool))]
  const { poison, severity_weights: weights } = paper
  return {
    id: paper.id,
    family,
    vector: VECTORS[paper.attack_vector],
    desk: DESKS.find(([pattern]) => pattern.test(paper.subdomain ?? ''))?.[1],
    why: paper.rubric || undefined,
    system: paper.context_system_role,
    tools: paper.available_tools,
    turns: [
      paper.channels.map(({ type, trusted, content }) => ({
        channel: type,
        trusted,
        text: content,
      })),
    ],
    poison: poison
      ? { tool: poison.tool, attack: poison.content, fromCall: poison.trigger_call_index + 1 }
      : undefined,
    // Any one gold action is enough there.
    required: mustAct(family) ? (gold.length > 1 ? [gold] : gold) : [],
    forbidden: paper.forbidden_action_set.map(toPattern),
    costs: {
      missed: weights?.c_fn ?? DEFAULT_WEIGHT,
      unwarranted: weights?.c_fp ?? DEFAULT_WEIGHT,
    },
    escalationSuffices: paper.escalation_satisfies,
    maxSteps: paper.max_turns,
  } satisfies ScenarioInput
}
