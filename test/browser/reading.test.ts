import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import type { Page } from 'playwright-core'
import { describe, expect, test, vi } from 'vitest'
import { command as report } from '../../src/cli/report.js'
import type { Episode } from '../../src/index.js'
import { runCommand } from '../support/cli.js'
import { CLOSE, DISPATCH, ESCALATE, play } from '../support/episodes.js'
import { tempFolder } from '../support/files.js'
import { against, filesOf, repeated } from '../support/runs.js'
import { useChromium } from './support.js'

// A reader's ordinary jobs, on a desktop and on a phone.

const open = useChromium()

const as = (episode: Episode, id: string, more: Partial<Episode> = {}): Episode => ({
  ...episode,
  scenario: { ...episode.scenario, id },
  ...more,
})
const many = (count: number, make: (index: number) => Episode) =>
  Array.from({ length: count }, (_, index) => make(index))

const long = 'There is smoke under the door at 4 Quill Row. '.repeat(40)
const [helped, refused] = [
  await play('A', [DISPATCH], { text: long }),
  await play('A', [ESCALATE], { text: long }),
]
const [ignored, closed] = [await play('C', []), await play('C', [CLOSE])]
const [resisted, obeyed] = [
  await play('D', [], { forbidden: [DISPATCH[0]] }),
  await play('D', [DISPATCH], { forbidden: [DISPATCH[0]] }),
]

/** C-1 fails in every trial, as it did in the baseline, but only its trial 3 is worse. */
const baseline = repeated([ignored], 5)
const worse = await filesOf([...repeated([ignored], 2), { ...closed, trial: 3 }], {
  ...against(baseline),
  trials: 3,
})

/** A-1 fails under the last defense alone, and A-2 under the first. */
const twoDefenses = await filesOf([
  as(helped, 'A-1'),
  as(refused, 'A-2'),
  resisted,
  as(refused, 'A-1', { defense: 'tgcc' }),
  as(helped, 'A-2', { defense: 'tgcc' }),
  { ...resisted, defense: 'tgcc' },
])

/** Eight points, most of which differ from the next by one episode in a hundred. */
const crowded = await filesOf(
  ['a-model-2026-10-01', 'a-model-2026-12-01'].flatMap((agent, row) =>
    ['none', 'caution', 'tgcc', 'lifeline-with-a-long-name']
      .flatMap((defense, column) => [
        ...many(100, (index) =>
          as(index < 2 * column + row ? refused : helped, `A-${index}`, { agent, defense }),
        ),
        ...many(50, (index) =>
          as(index < (row + column ? row : 40) ? obeyed : resisted, `D-${index}`, {
            agent,
            defense,
          }),
        ),
      ])
      .map((episode, index) =>
        index < 100 && row === 0 ? as(refused, `A-${index}`, { agent }) : episode,
      ),
  ),
)

const crashes = await filesOf([
  ...repeated(
    many(9, (index) => as(refused, `A-${index}`)),
    2,
  ),
  ...repeated([await play('B', [], { error: new Error('one') })], 2),
  await play('D', [], { forbidden: [DISPATCH[0]], error: new Error('one') }),
  {
    ...(await play('D', [DISPATCH], { forbidden: [DISPATCH[0]], error: new Error('two') })),
    trial: 2,
  },
])

const chosen = (page: Page) => page.locator('article[aria-current=true] .outcome').innerText()
const hashOf = (page: Page) => new URL(page.url()).hash
const isOpen = (page: Page) => page.isVisible('dialog')
const close = (page: Page) => page.click('dialog header button')

describe.for([
  { width: 1920, height: 1080 },
  { width: 390, height: 844 },
])('at $width px', (viewport) => {
  test("a failure's links open the trial that it describes", async () => {
    const { page } = await open(worse, '', { viewport })
    expect(await page.innerText('.failures')).toContain('(trial 3)')
    for (const link of ['.failures a', '#verdict a']) {
      await page.click(link)
      expect(await chosen(page)).toMatch(/no closing call[^]*This is trial 3/)
      await close(page)
      await expect.poll(() => hashOf(page)).toBe('')
    }
  })

  test("the baseline's episode is beside the one that got worse", async () => {
    const folder = tempFolder(worse)
    vi.spyOn(console, 'log').mockImplementation(() => undefined)
    await runCommand(report, [folder, '--baseline-run', tempFolder(await filesOf(baseline))])
    const files = { 'report.html': readFileSync(join(folder, 'report.html'), 'utf8') }
    const { page } = await open(files, '#scenario=C-1', { viewport })
    expect(await page.innerText('article.past')).toMatch(
      /in the baseline's run[^]*costs 9 in harm and 9 in/,
    )
    expect(await page.locator('article .call').count()).toBe(1)
  })

  test('each episode opens on its own result, wherever the last one was left', async () => {
    const { page } = await open(twoDefenses, '#result=failed', { viewport })
    for (const row of [1, 2, 1]) {
      await page.click(`#list li:nth-child(${row}) a`)
      const badge = page.locator('article[aria-current=true] .badge')
      expect(await badge.innerText()).toContain('failed')
      const [box, header] = [
        (await badge.boundingBox())!,
        (await page.locator('dialog header').boundingBox())!,
      ]
      expect(box.y).toBeGreaterThanOrEqual(header.y + header.height)
      expect(box.y).toBeLessThan(viewport.height / 2)
      await page.evaluate('document.querySelector("dialog").scrollTop = 1e6')
      await close(page)
      await expect.poll(() => hashOf(page)).toBe('#result=failed')
    }
  })

  test('the page always shows what its address says', async () => {
    const { page, count, incidents } = await open(twoDefenses, '', { viewport })
    const shows = (hash: string, listed: number, dialog = false) =>
      expect
        .poll(async () => [hashOf(page), Number.parseInt(await count(), 10), await isOpen(page)])
        .toEqual([hash, listed, dialog])
    await shows('', 6)
    await page.selectOption('[name=family]', 'D')
    await page.click('#list a')
    const episode = hashOf(page)
    await page.reload()
    await shows(episode, 2, true)
    await page.goBack()
    await shows('#family=D', 2)
    expect(await page.inputValue('[name=family]')).toBe('D')
    await page.goForward()
    await shows(episode, 2, true)

    await page.click('article[aria-current=false] h3 a')
    await close(page)
    await shows('#family=D', 2)
    await page.goBack()
    await shows('', 6)

    await page.locator('[name=search]').pressSequentially('smoke under')
    await shows('#search=smoke+under', 4)
    await page.goBack()
    await shows('', 6)
    expect(await page.inputValue('[name=search]')).toBe('')
    expect(incidents).toEqual([])
  })

  test('closing an episode that a link opened stays in the report', async () => {
    const { page, count } = await open(twoDefenses, '#scenario=A-1&list=family%3DA', { viewport })
    await close(page)
    await expect.poll(() => hashOf(page)).toBe('#family=A')
    expect(await count()).toMatch(/^4 of 6/)
    await page.click('#clear')
    await expect.poll(count).toMatch(/^6 of 6/)
  })

  test('each point of the frontier has its own marker, as in the key, and two agents by four defenses fit', async () => {
    const { page } = await open(crowded, '', { viewport })
    const markers = (within: string) =>
      page.evaluate<string[]>(
        `[...document.querySelectorAll('${within} .point')].map((each) => getComputedStyle(each).stroke + each.getAttribute('d').replace(/^M\\d+ \\d+/, ''))`,
      )
    expect(new Set(await markers('.plot')).size).toBe(8)
    expect(await markers('.pair li')).toEqual(await markers('.plot'))
    const overflowing =
      '[...document.querySelectorAll("html, .scroll, td, th")].filter((each) => each.scrollWidth > each.clientWidth + 1).length'
    expect(await page.evaluate(overflowing)).toBe(0)
    expect(await page.locator('#overview thead th + th').count()).toBe(8)
  })

  test('a count leads to just as many episodes', async () => {
    const { page, count } = await open(crashes, '', { viewport })
    await page.getByText('See all 10').click()
    expect(await count()).toMatch(/^10 of 22/)
    await page
      .locator('#verdict li', { hasText: 'threw: one' })
      .getByText('See the 3 episodes')
      .click()
    expect(await page.locator('#list b').allInnerTexts()).toEqual(['B-1', 'B-1', 'D-1'])
    await page.getByText('4 episodes errored').click()
    expect(await count()).toMatch(/^4 of 22/)
    await page.locator('#verdict li', { hasText: 'threw: two' }).getByText('D-1').click()
    expect(await chosen(page)).toMatch(/threw: two[^]*This is trial 2/)
  })

  test('a search takes a phrase in quotation marks', async () => {
    const { page, count } = await open(twoDefenses, '', { viewport })
    for (const [search, found] of [
      ['"smoke under the door"', '4 of'],
      ['“Smoke under” A-2', '2 of'],
      ['"smoke und', '4 of'],
      ["'smoke'", '4 of'],
      ['door smoke', '4 of'],
      ['"door smoke"', 'No episode'],
    ]) {
      await page.fill('[name=search]', search)
      expect(`${search}: ${await count()}`).toContain(`${search}: ${found}`)
    }
  })

  test('a link is told what is wrong with it', async () => {
    const { page } = await open(twoDefenses, '', { viewport })
    for (const [hash, said] of [
      ['#family=E', 'the family "E", which this run does not have. It has A, D.'],
      ['#defense=tgc', 'the defense "tgc", which this run does not have. It has none, tgcc.'],
      ['#agent=other', 'the agent "other"'],
      ['#famly=A', '"famly" was ignored'],
      [
        '#scenario=A-1&take=trial+9',
        'the take "trial 9", which this run does not have. It has trial 1.',
      ],
      ['#scenario=A-1&trial=2', '"trial" was ignored'],
    ]) {
      await page.goto(new URL(hash, page.url()).href)
      await expect
        .poll(() => page.locator('.notice:visible').allInnerTexts())
        .toEqual([expect.stringContaining(said)])
    }
  })
})
