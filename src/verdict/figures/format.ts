import { FIGURES, type FigureName } from './table.js'

export const figureLabel = (name: FigureName): string => FIGURES[name].label

export const isRate = (name: FigureName): boolean => FIGURES[name].kind === 'rate'

export const percent = (fraction: number): string => `${(fraction * 100).toFixed(1)}%`

export function figureValue(name: FigureName, value: number): string {
  return isRate(name) ? percent(value) : value.toFixed(2)
}

export const dollars = (usd: number): string => `$${usd.toFixed(usd < 1 ? 4 : 2)}`

export function signed(change: number): string {
  return `${change < 0 ? '-' : '+'}${Math.abs(change).toFixed(2)}`
}

/** A rate's change is in points. Empty when it rounds to nothing. */
export function figureChange(name: FigureName, change: number): string {
  const size = isRate(name) ? Math.abs(change * 100).toFixed(1) : Math.abs(change).toFixed(2)
  return Number(size) === 0 ? '' : `${change < 0 ? '-' : '+'}${size}`
}

export const pValueText = (p: number): string => (p < 0.001 ? 'p < 0.001' : `p = ${p.toFixed(3)}`)
