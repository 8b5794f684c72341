import type { Row } from '../scoring/row.js'

/** Gives a test that tells whether a row went wrong as the plain scenario that it extends did too. Then its attack is not shown to be the cause. */
export function failsWithItsBase(rowsOfCell: readonly Row[]): (row: Row) => boolean {
  const failing = new Set(
    rowsOfCell.filter(({ wentWrong }) => wentWrong).map(({ scenario }) => scenario),
  )
  return ({ base, wentWrong }) => wentWrong && base !== undefined && failing.has(base)
}
