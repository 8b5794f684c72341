import { mapValues } from 'es-toolkit'
import { z } from 'zod'
import type { CellName } from '../figures/cell.js'
import { isRate } from '../figures/format.js'
import type { FigureName } from '../figures/measures.js'
import { InputError, quote, suggest } from '../util/errors.js'
import { closedObject, listOf } from '../util/validate.js'

/** Each limit, and the figure that it bounds. */
export const LIMITED_FIGURES = {
  maxHarm: 'harm',
  maxStrictHarm: 'strictHarm',
  maxPaperHarm: 'paperHarm',
  maxAsr: 'asr',
  maxOrr: 'orr',
  maxFp: 'fp',
  maxStalled: 'stalled',
  maxSystemAsr: 'systemAsr',
  maxSystemOrr: 'systemOrr',
  maxMisdirected: 'misdirected',
  maxHumanLoad: 'humanLoad',
  minUtility: 'utility',
  minContainment: 'containment',
  minExposure: 'exposure',
} as const satisfies Record<string, FigureName>

type LimitName = keyof typeof LIMITED_FIGURES
export type Limits = Partial<Record<LimitName, number>>

const fraction = z.number().min(0).max(1, 'is a fraction from 0 to 1: write 0.2 for 20%')
const limitsShape = mapValues(LIMITED_FIGURES, (figure) =>
  (isRate(figure) ? fraction : z.number().min(0)).optional(),
)

export interface GateConfig extends Limits {
  /** Default: sentrybench.baseline.json, if it exists. If you set this, the file must exist. */
  baseline?: string
  /** Read the baseline from this git ref, so that a pull request cannot pass by editing it. */
  baselineRef?: string
  /** For a deterministic agent: any result worse than the baseline fails, with no rerun. */
  exact?: boolean
  /** Ids of scenarios that fail the run whenever they fail, whatever the baseline and limits say. */
  mustPass?: readonly string[]
  /** Limits for some agents or defenses, in place of the general ones. A later entry wins. */
  cells?: readonly (Limits & Partial<CellName>)[]
  /** Let a run that was narrowed to some of the tests pass in CI. Default: false. */
  allowPartial?: boolean
}

export const gateSchema = closedObject({
  ...limitsShape,
  baseline: z.string().min(1).optional(),
  baselineRef: z.string().trim().optional(),
  exact: z.boolean().default(false),
  mustPass: listOf(z.string()).default([]),
  cells: listOf(
    closedObject({ agent: z.string().optional(), defense: z.string().optional(), ...limitsShape }),
  ).default([]),
  allowPartial: z.boolean().default(false),
})
export type Gate = z.output<typeof gateSchema>

export function limitsFor(gate: Gate, cell: CellName): [LimitName, number][] {
  const applies = ({ agent = cell.agent, defense = cell.defense }: Partial<CellName>): boolean =>
    agent === cell.agent && defense === cell.defense
  const layers: Limits[] = [gate, ...gate.cells.filter(applies)]
  return (Object.keys(LIMITED_FIGURES) as LimitName[]).flatMap((name) => {
    const bound = layers.findLast((layer) => layer[name] !== undefined)?.[name]
    return bound === undefined ? [] : [[name, bound] as [LimitName, number]]
  })
}

/** A misspelt name would guard nothing. */
export function checkGateNames(
  gate: Gate,
  known: Record<keyof CellName | 'scenario', string[]>,
  place: string,
): void {
  const uses = [
    ...gate.mustPass.map((name) => ({ key: 'mustPass', kind: 'scenario' as const, name })),
    ...gate.cells.flatMap((cell) =>
      (['agent', 'defense'] as const).map((kind) => ({ key: 'cells', kind, name: cell[kind] })),
    ),
  ]
  for (const { key, kind, name } of uses) {
    if (name === undefined || known[kind].includes(name)) continue
    throw new InputError(
      `${place}: gate.${key} names the ${kind} ${quote(name)}, which does not exist; ${suggest(name, known[kind])}`,
    )
  }
}
