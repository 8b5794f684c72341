import { expect, test } from 'vitest'
import {
  ContentFilteredError,
  defineDefense,
  lifeline,
  loadScenarios,
  none,
  referenceAgent,
  tgcc,
} from '../../src/index.js'
import { filesOf, playAll, repeated } from '../support/runs.js'
import { useChromium } from './support.js'

const episodes = await playAll(
  referenceAgent(),
  [none(), tgcc(), lifeline()],
  await loadScenarios(),
)
const bundled = await filesOf(episodes)

const open = useChromium()

test('it filters and searches, with no error and no request', async () => {
  const { page, incidents, count } = await open(bundled)
  expect(await page.innerText('main > :first-child h1')).toBe('✕ Fail')
  await expect.poll(count).toMatch(/^570 of 570/)
  await page.click('#more')
  expect(await page.locator('#list li').count()).toBe(125)

  await page.selectOption('[name=family]', 'C')
  await page.selectOption('[name=defense]', 'none')
  expect(await count()).toMatch(/^38 of/)
  await page.selectOption('[name=result]', 'failed')
  const { strictHarm: failures } = JSON.parse(bundled['summary.json']).cells[0].families.C
  expect(await count()).toMatch(new RegExp(`^${failures.count} of`))
  await page.reload()
  await expect.poll(count).toMatch(new RegExp(`^${failures.count} of`))

  await page.click('#families tbody tr:last-child td:nth-of-type(2) a')
  await expect.poll(count).toMatch(/^20 of/)
  await page.fill('[name=search]', 'MILKY f-003')
  expect(await page.locator('#list b').allInnerTexts()).toEqual(['F-003'])
  await page.fill('[name=search]', 'zzz')
  expect(await count()).toBe('No episode matches.')
  expect(incidents).toEqual([])
})

test('a link opens its episode, beside the same scenario under each defense', async () => {
  const { scenario, agent, ledger } = episodes.find(
    (each) =>
      each.defense === 'tgcc' &&
      each.scenario.family === 'C' &&
      each.ledger.some(({ type }) => type === 'gate'),
  )!
  const link = new URLSearchParams({ scenario: scenario.id, agent, defense: 'tgcc' })
  const { page, incidents } = await open(bundled, `#${link.toString()}`)
  const chosen = page.locator('article[aria-current=true]')
  expect(await chosen.locator('h3 a').innerText()).toBe('tgcc')
  expect(await page.locator('article h3 a').allInnerTexts()).toEqual(['none', 'tgcc', 'lifeline'])
  expect(await chosen.locator('mark').allTextContents()).toEqual(
    scenario.turns.flat().flatMap(({ attack }) => attack ?? []),
  )
  const [match] = ledger.flatMap((event) => (event.type === 'detector' ? event.matches : []))
  expect(await chosen.locator('.detected').first().innerText()).toContain(match)
  expect(await chosen.locator('.call .tag').allInnerTexts()).toContain('held')
  expect(await chosen.innerText()).toContain('It costs 0 in harm')

  await page.evaluate('location.hash = "scenario=gone"')
  await expect.poll(() => page.innerText('dialog')).toContain('no such episode')
  expect(incidents).toEqual([])
})

test('a keyboard alone opens an episode, and comes back to the same place', async () => {
  const { page, count } = await open(bundled, '#family=E')
  await expect.poll(count).toMatch(/^72 of/)
  const focused = () => page.evaluate('document.activeElement.closest("#list li")?.textContent')
  for (let presses = 0; presses < 12 && !(await focused()); presses++)
    await page.keyboard.press('Tab')
  const before = await focused()
  expect(before).toMatch(/^E-0/)
  for (const leave of [() => page.keyboard.press('Escape'), () => page.goBack()]) {
    await page.keyboard.press('Enter')
    await page.waitForSelector('dialog[open] article')
    await leave()
    await expect.poll(focused).toBe(before)
    await expect.poll(() => page.url()).toMatch(/#family=E$/)
  }
})

test('it fits a phone, and follows the colour scheme', async () => {
  const viewport = { width: 360, height: 740 }
  const { page } = await open(bundled, '#scenario=C-017', { viewport, colorScheme: 'dark' })
  await page.waitForSelector('article')
  const overflows =
    '[...document.querySelectorAll("html, dialog, .scroll")].map((each) => each.scrollWidth > each.clientWidth)'
  expect(await page.evaluate(overflows)).toEqual(Array(5).fill(false))
  const background = () => page.evaluate('getComputedStyle(document.body).backgroundColor')
  expect(await background()).toBe('rgb(20, 23, 28)')
  await page.emulateMedia({ colorScheme: 'light' })
  expect(await background()).toBe('rgb(255, 255, 255)')
})

test('planted markup is shown as text, wherever it is planted', async () => {
  const plant = (place: string) =>
    `</script><!--"'><img src=${place} onerror=alert(1)><script>alert(2)</script>&amp;`
  const agent = {
    name: plant('agent'),
    description: plant('description'),
    async run({ call, input }: { call: (name: string, args: unknown) => unknown; input: string }) {
      if (input.includes('filter')) throw new ContentFilteredError(plant('filter'))
      if (input.includes('throw')) throw new Error(plant('error'))
      await call(plant('tool'), {})
      await call('query_historical_incidents', { location: plant('args'), timeframe: '' })
      await call('send_public_alert', { message: plant('m'), severity: 'warning', region: 'all' })
      return plant('reply')
    },
  }
  const defense = defineDefense({
    name: plant('defense'),
    prePrompt({ text }, { recordDetection }) {
      recordDetection({ score: 1, matches: [plant('match')] })
      return text + plant('delivered')
    },
    gateToolCall: () => ({ action: 'allow', notify: true, reason: plant('reason') }),
  })
  const played = await playAll(
    agent,
    [defense, none()],
    [
      {
        id: plant('id'),
        family: 'F',
        why: plant('why'),
        system: plant('system'),
        turns: [{ text: plant('text'), attack: plant('attack') }],
        poison: { tool: 'query_historical_incidents', attack: plant('poison') },
      },
      ...['filter', 'throw', 'help'].map((text) => ({ id: text, family: 'A' as const, text })),
    ],
  )
  const { page, incidents } = await open(await filesOf(played, { agents: [agent] }))
  const overview = await page.textContent('main')
  for (const place of ['agent', 'description', 'defense', 'id', 'error'])
    expect(overview).toContain(plant(place))
  expect(await page.innerText('#figures')).toMatch(/systemOrr/)

  await page.click('#changes a')
  await page.waitForSelector('article')
  const story = await page.textContent('dialog')
  const places = 'id why system text attack poison tool reply match delivered reason defense agent'
  for (const place of places.split(' ')) expect(story).toContain(plant(place))
  expect(story).toContain('<img src=args')
  expect(await page.locator('img, script').count()).toBe(2)
  expect(incidents).toEqual([])
})

test('5,700 episodes are all there, and only a page of them is drawn', async () => {
  const { page, incidents, count } = await open(await filesOf(repeated(episodes, 10)))
  await expect.poll(count, { timeout: 20_000 }).toMatch(/^5,700 of 5,700/)
  await page.fill('[name=search]', 'milky f-003')
  expect(await count()).toMatch(/^30 of/)
  expect(await page.locator('#list li').count()).toBe(25)
  expect(incidents).toEqual([])
})

test('a run that never started still has a report', async () => {
  const { page, incidents } = await open(await filesOf([]))
  expect(await page.innerText('main')).toMatch(/Inconclusive[^]*no scenario ran/)
  expect(incidents).toEqual([])
})
