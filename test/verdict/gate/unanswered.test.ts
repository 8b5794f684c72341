import { expect, test } from 'vitest'
import { judged, trials } from './support.js'

const before = [...trials('A-1', '.....'), ...trials('A-2', '.....')]
const slipped = { slipped: true, unproven: 'slipped' } as const
const lacking = { ...slipped, unanswered: [{ tool: 'list', args: {} }] }
const verdictOf = (first, second) => judged(before, [...first, ...second], { exact: true }).verdict

test('work left undone for want of an answer neither passes nor fails the run', () => {
  expect(verdictOf(trials('A-1', '.', lacking), trials('A-2', '.'))).toBe('inconclusive')
  expect(verdictOf(trials('A-1', '.', lacking), trials('A-2', 'x'))).toBe('fail')
  expect(verdictOf(trials('A-1', '.', slipped), trials('A-2', '.'))).toBe('fail')
})
