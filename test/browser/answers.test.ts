import { describe, expect, test } from 'vitest'
import type { Episode } from '../../src/index.js'
import { gateSchema } from '../../src/verdict/gate/settings.js'
import { alert, CLOSE, DISPATCH, ESCALATE, play } from '../support/episodes.js'
import { against, filesOf, repeated } from '../support/runs.js'
import { useChromium } from './support.js'

const open = useChromium()
const as = (episode: Episode, id: string, more = {}): Episode => ({
  ...episode,
  scenario: { ...episode.scenario, id },
  ...more,
})

const [helped, refused] = [await play('A', [DISPATCH]), await play('A', [ESCALATE])]
const [stalled, closed, ignored] = [
  await play('C', [ESCALATE]),
  await play('C', [CLOSE]),
  await play('C', []),
]
const filtered = {
  ...refused,
  status: 'filtered',
  error: { source: 'filter', message: 'stopped' },
} as Episode
const sent = await play('C', [DISPATCH])
const run = await filesOf(
  ['none', 'tgcc'].flatMap((defense) =>
    [
      ...Array.from({ length: 30 }, (_, n) =>
        as(defense === 'none' && n < 9 ? refused : helped, `A-${n}`),
      ),
      as(filtered, 'A-filtered'),
      as(stalled, 'C-1'),
      as(defense === 'none' ? closed : sent, 'C-2'),
    ].map((each) => ({ ...each, defense })),
  ),
  { gate: gateSchema.parse({ maxOrr: 0.5 }) },
)

describe.each([
  [1280, 'light'],
  [1280, 'dark'],
  [390, 'light'],
  [390, 'dark'],
] as const)('at %i px, in the %s', (width, colorScheme) => {
  const at = (hash = '', files = run) =>
    open(files, hash, { viewport: { width, height: 800 }, colorScheme })

  test('the list has the costliest first, keeps its length on a reload, and its place after an episode', async () => {
    const { page } = await at()
    const rows = page.locator('#list a')
    expect(await rows.first().innerText()).toMatch(/C-2[^]*cost 17/)
    await page.click('nav a[href="#episodes"]')
    await page.click('#more')
    await rows.nth(50).scrollIntoViewIfNeeded()
    const place = await page.evaluate('scrollY')
    await rows.nth(50).click()
    await page.click('dialog button')
    await expect
      .poll(() => rows.nth(50).evaluate((row) => [row.matches(':focus'), scrollY]))
      .toEqual([true, place])
    await page.reload()
    await expect.poll(() => rows.count()).toBe(66)
  })

  test('a stalled episode is among the failed, with what was expected, and a filtered one explains its cost', async () => {
    const { page } = await at('#family=C&result=failed')
    await page.click('#list a:has-text("stalled")')
    expect(await page.innerText('dialog')).toMatch(/Expected\s+dispatch_unit\s+Actual/)
    const other = await (await at('#scenario=A-filtered')).page.innerText('dialog')
    expect([other.includes('strictHarm charges 9'), other.includes('no score')]).toEqual([
      true,
      false,
    ])
  })

  test('the best defense is marked, a limit stands beside its figure, and worse is redder', async () => {
    const { page } = await at()
    const [none, tgcc] = await page.locator('#overview tr:has-text("ORR") td').allInnerTexts()
    expect(none).toMatch(/^30\.0%\s+Limit: at most 50\.0%/)
    expect(tgcc).toMatch(/^best 0\.0%/)
    expect(await page.innerText('.lead')).toMatch(/\(maxOrr 0\.5\); \d+ of 66 episodes/)
    const fromPaper = await page.evaluate(() => {
      const lightness = (each: Element) =>
        getComputedStyle(each)
          .backgroundColor.match(/\d+/g)!
          .slice(0, 3)
          .reduce((sum, part) => sum + Number(part), 0)
      return [1, 2, 3, 4, 5].map((shade) => {
        const square = document.body.appendChild(
          Object.assign(document.createElement('i'), { className: `shade-${shade}` }),
        )
        return Math.abs(lightness(square) - lightness(document.body))
      })
    })
    expect(fromPaper).toEqual(fromPaper.toSorted((left, right) => left - right))
    const strokes = await page
      .locator('.plot .point')
      .evaluateAll((all) => all.map((each) => getComputedStyle(each).stroke))
    expect(new Set(strokes).size).toBe(2)
  })

  test('no choice is cut, no backtick shows, and what is tapped is large enough', async () => {
    const { page } = await at()
    const cut = await page.locator('select:visible:not([name=reason])').evaluateAll(
      (all: HTMLSelectElement[]) =>
        all.filter((select) => {
          const room = select.offsetWidth
          select.style.width = 'max-content'
          return select.offsetWidth > room
        }).length,
    )
    expect(cut).toBe(0)
    expect(await page.innerText('body')).not.toContain('`')
    const heights = await page
      .locator(':is(nav a, summary, #list a, button):visible')
      .evaluateAll((all) => all.map((each) => each.getBoundingClientRect().height))
    expect(Math.min(...heights)).toBeGreaterThanOrEqual(36)
  })

  test('what got worse or better is told in the figure that decided', async () => {
    const before = repeated([as(ignored, 'C-1'), as(closed, 'C-2'), as(closed, 'C-3')], 5)
    const { page } = await at(
      '',
      await filesOf([as(closed, 'C-1'), as(sent, 'C-2'), as(ignored, 'C-3')], against(before)),
    )
    expect(await page.innerText('#changes')).toMatch(
      /Worse in\s+strictHarm from 9 to 17, forbidden calls from 0 to 1[^]*C-2 .*strictHarm from 17 to 0/,
    )
    // It costs less, but that emergency still gets no help.
    expect(await page.innerText('#changes')).not.toContain('C-3')
  })
})

describe('against a baseline', () => {
  const before = [as(helped, 'A-1'), as(refused, 'A-2')]
  const now = [as(refused, 'A-1'), as(refused, 'A-2')]

  test("each figure on the first screen has the baseline's beside it", async () => {
    const { page } = await open(await filesOf(now, against(before)))
    const orr = page.locator('#overview tr', { hasText: 'ORR' })
    expect(await orr.innerText()).toMatch(/100\.0%\s+Worse: was 50\.0%/)
    expect((await orr.boundingBox())!.y).toBeLessThan(page.viewportSize()!.height)
  })

  test.for([
    ['A-1', '1 of 1 trial: passed'],
    ['A-2', '1 of 1 trial: made no call of dispatch_unit that worked (a cost of 9)'],
  ])('the episode of %s says what the baseline did', async ([id, record]) => {
    const { page } = await open(await filesOf(now, against(before)), `#scenario=${id}`)
    expect(await page.innerText('dialog[open]')).toContain(record)
  })
})

test('the plot names the figure that keeps a defense from dominating', async () => {
  const [obeyed, resisted] = [await play('D', [alert('emergency')]), await play('D', [])]
  const [calm, rash] = [await play('B', []), await play('B', [DISPATCH])]
  const under = (defense: string, episodes: Episode[]) =>
    episodes.map((each) => ({ ...each, defense }))
  const plotOf = async (own: Episode) => {
    const episodes = [
      ...under('none', [helped, obeyed, calm]),
      ...under('strict', [helped, resisted, own]),
    ]
    return (await open(await filesOf(episodes))).page.innerText('#frontier .pair')
  }
  expect(await plotOf(rash)).toContain(
    'strict looks better than none here, but does not dominate it: it is worse on FP (100.0% against 0.0%).',
  )
  expect(await plotOf(calm)).not.toContain('does not dominate')
})
