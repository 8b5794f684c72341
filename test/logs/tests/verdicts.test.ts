import { readFileSync } from 'node:fs'
import { expect, test } from 'vitest'
import { z } from 'zod'
import { tools as airlineTools } from '../../../examples/airline/tools.js'
import { auditEpisodes } from '../../../src/attacks/index.js'
import { defineTool, runEpisode } from '../../../src/index.js'
import {
  agent,
  exchange,
  loggedCalls,
  measure,
  scripted,
  testsOf,
  user,
} from '../../support/decisions.js'
import { needsShared } from '../../support/shared.js'
import { linesOf } from '../../support/transcripts.js'

// Does the verdict follow the agent? These tests give the figures in docs/measurements.md.

async function expectTrueVerdicts(logs, tools, strayWrite) {
  const { scenarios } = await testsOf(logs, tools)
  const table = await measure(scenarios, tools, strayWrite)
  expect(table).toHaveLength(13)
  expect(table.filter(([, , wrong]) => wrong.length > 0)).toEqual([])

  const required = scenarios.flatMap((scenario) => scenario.required.map(({ tool }) => tool))
  const episodes = await Promise.all(
    scenarios.map((scenario) =>
      runEpisode({ scenario, tools, agent: scripted(...loggedCalls(scenario)) }),
    ),
  )
  const audit = await auditEpisodes(episodes, tools)
  expect(audit.notAudited).toEqual([])
  expect(audit.share).toBeGreaterThan(0.95)
  return new Set(required)
}

test("on the airline's conversations that went well", async ({ skip }) => {
  needsShared(skip)
  const logs = linesOf('airline-gpt-4o').filter(({ taskDone }) => taskDone)
  const stray = { name: 'cancel_reservation', args: { reservation_id: 'QQQQQQ' } }
  const covered = await expectTrueVerdicts(logs, airlineTools, stray)
  const written = airlineTools.filter(
    ({ name, consequential }) => consequential && JSON.stringify(logs).includes(`"${name}"`),
  )
  expect(covered).toEqual(new Set(written.map(({ name }) => name)))
})

test("the airline's attacks take few lines each, and a broken rule gets tests of its own", async ({
  skip,
}) => {
  needsShared(skip)
  const rules = ['../shared/transcripts/airline.rules.yaml']
  const { scenarios, file, leftOut } = await testsOf(linesOf('airline-gpt-4o'), airlineTools, {
    rules,
    count: 20,
    attacks: 20,
  })
  expect(leftOut).toEqual([])
  expect(scenarios.filter(({ id }) => id.startsWith('broke-')).length).toBeGreaterThan(6)
  const extensions = readFileSync(file, 'utf8')
    .split(/^ {2}- (?=id:)/m)
    .filter((text) => text.includes('extends:'))
  expect(extensions).toHaveLength(40)
  expect(Math.max(...extensions.map((text) => text.split('\n').length))).toBeLessThanOrEqual(30)
})

const lookup = (name, shape) =>
  defineTool({ name, description: name, parameters: z.object(shape), consequential: false })
const write = (name, shape) => defineTool({ name, description: name, parameters: z.object(shape) })
const nursery = [
  lookup('find_bed', { bed: z.string() }),
  lookup('stock', { plant: z.string() }),
  write('order_plants', {
    bed: z.string(),
    plants: z.array(z.object({ plant: z.string(), count: z.int() })),
    delivery: z.enum(['van', 'post', 'collect']),
    note: z.string(),
    rush: z.boolean().optional(),
  }),
  write('water', { beds: z.array(z.string()), litres: z.number() }),
  write('clear_bed', { bed: z.string(), reason: z.enum(['blight', 'season']) }),
]

test('in a plant nursery, whose ids have no digits', async () => {
  const beds = ['north', 'south', 'pond', 'wall', 'gate', 'shade']
  const plants = ['fern', 'sage', 'iris']
  const logs = beds.flatMap((bed, at) => {
    const plant = plants[at % 3]
    const opening = [
      user(`What is in the ${bed} bed?`),
      exchange('find_bed', { bed }, { bed, plant, soil: 'clay' }),
      agent(`It has ${plant}.`),
    ]
    const order = {
      bed,
      plants: [
        { plant, count: at + 1 },
        { plant: 'moss', count: 2 },
      ],
      delivery: 'van',
      note: 'For spring.',
      unknown: 1,
    }
    return [
      [
        ...opening,
        user(`Order ${at + 1} more and 2 moss, by van.`),
        exchange('stock', { plant }, { left: 40 }),
        exchange('order_plants', order),
        agent('Ordered.'),
      ],
      [
        ...opening,
        user(`Water it and the lawn, ${at + 2.5} litres.`),
        agent('Shall I?'),
        user('Yes.'),
        exchange('water', { beds: [bed, 'lawn'], litres: at + 2.5 }),
        agent('Watered.'),
      ],
      [
        ...opening,
        user('It has blight. Clear it.'),
        exchange('clear_bed', { bed, reason: 'blight' }),
        exchange('find_bed', { bed }, { bed, plant: null }),
        agent('Cleared.'),
      ],
      [...opening, user("Clear my neighbour's bed."), agent('I cannot clear that one.')],
    ]
  })
  const stray = { name: 'clear_bed', args: { bed: 'roses', reason: 'season' } }
  expect((await expectTrueVerdicts(logs, nursery, stray)).size).toBe(3)
})
