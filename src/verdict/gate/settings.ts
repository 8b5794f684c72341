import { z } from 'zod'
import { closedObject, InputError, listOf, quote, suggest } from '../../core/index.js'
import type { CellName } from '../figures/cell.js'
import { isRate } from '../figures/format.js'
import { FIGURE_NAMES, type FigureName, type LimitName, limitNameOf } from '../figures/table.js'

export type Limits = Partial<Record<LimitName, number>>

const fraction = z.number().min(0).max(1, 'is a fraction from 0 to 1: write 0.2 for 20%')
const limitsShape = Object.fromEntries(
  FIGURE_NAMES.map((figure) => [
    limitNameOf(figure),
    (isRate(figure) ? fraction : z.number().min(0)).optional(),
  ]),
) as Record<LimitName, z.ZodOptional<z.ZodNumber>>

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

export interface Limit {
  name: LimitName
  figure: FigureName
  bound: number
}

/** The limits that hold for this cell. Its own come before the general ones. */
export function limitsFor(gate: Gate, cell: CellName): Limit[] {
  const applies = ({ agent = cell.agent, defense = cell.defense }: Partial<CellName>): boolean =>
    agent === cell.agent && defense === cell.defense
  const layers: Limits[] = [gate, ...gate.cells.filter(applies)]
  return FIGURE_NAMES.flatMap((figure) => {
    const name = limitNameOf(figure)
    const bound = layers.findLast((layer) => layer[name] !== undefined)?.[name]
    return bound === undefined ? [] : { name, figure, bound }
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
