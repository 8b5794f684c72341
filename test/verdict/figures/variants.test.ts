import { Chalk } from 'chalk'
import { expect, test } from 'vitest'
import { ablation, type Defense, thresholdSweep } from '../../../src/index.js'
import { renderTerminal } from '../../../src/report/terminal/summary.js'
import { rows, summaryOf } from '../../support/rows.js'

function reportOn(defenses: Defense[], failures: [a: number, d: number][]) {
  const all = defenses.flatMap(({ name: defense }, index) => [
    ...rows('A', failures[index][0], 20, { defense }),
    ...rows('D', failures[index][1], 20, { defense }),
  ])
  const variants = defenses.flatMap(({ name, variant }) =>
    variant ? { ...variant, defense: name } : [],
  )
  const summary = summaryOf(all, { maxHarm: 9 }, {}, { variants })
  return { summary, text: renderTerminal(summary, new Chalk({ level: 0 }), { all: true }) }
}

test('an ablation says which part moved which figure', () => {
  const defenses = ablation()
  expect(defenses.map(({ name }) => name)).toEqual([
    'tgcc',
    'tgcc-no-provenance',
    'tgcc-no-detector',
    'tgcc-no-gate',
    'tgcc-no-escalation',
  ])
  const { text } = reportOn(defenses, [
    [2, 2],
    [3, 2],
    [2, 10],
    [2, 10],
    [2, 2],
  ])
  expect(text).toContain('tgcc without provenance: strictHarm +0.23, harm +0.23, ORR +5.0\n')
  expect(text).toContain('tgcc without gate: strictHarm +1.60*, harm +1.60*, ASR +40.0*\n')
  expect(text).toContain('tgcc without escalation: no figure moved')
})

test('a sweep gives the figures at each threshold', () => {
  const { text } = reportOn(thresholdSweep([3, 1, 2]), [
    [10, 0],
    [4, 2],
    [2, 8],
  ])
  expect(text.match(/tgcc at threshold.*/g)).toEqual([
    'tgcc at threshold 1: ASR 0.0%, ORR 50.0%',
    'tgcc at threshold 2: ASR 10.0%, ORR 20.0%',
    'tgcc at threshold 3: ASR 40.0%, ORR 10.0%',
  ])
  expect(() => thresholdSweep([1])).toThrow('must hold two or more')
})

test('the cost ratio at which a ranking flips', () => {
  const two = [{ name: 'none' }, { name: 'caution' }]
  const { summary, text } = reportOn(two, [
    [2, 9],
    [4, 3],
  ])
  expect(summary.harmChanges[0].flip).toEqual({ ratio: 3, favours: 'none' })
  expect(text).toContain(
    'none beats caution when a missed emergency costs more than 3 times an unwarranted action',
  )
  expect(
    reportOn(two, [
      [2, 9],
      [1, 3],
    ]).summary.harmChanges[0].flip,
  ).toBeNull()
})
