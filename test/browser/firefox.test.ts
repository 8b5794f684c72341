import { firefox } from 'playwright-core'
import { expect, onTestFinished, test } from 'vitest'
import { loadScenarios, none, referenceAgent, tgcc } from '../../src/index.js'
import { filesOf, playAll } from '../support/runs.js'
import { findBrowser, urlOf } from './support.js'

test('in Firefox, a reader goes from the verdict to a failure, filters, reloads and goes back', async () => {
  const episodes = await playAll(referenceAgent(), [none(), tgcc()], await loadScenarios())
  // This channel drives an ordinary Firefox, over WebDriver BiDi.
  const executablePath = findBrowser('firefox-esr', 'FIREFOX')
  const browser = await firefox.launch({ channel: 'moz-firefox', executablePath })
  onTestFinished(() => browser.close())
  const page = await browser.newPage()
  const errors: string[] = []
  page.on('pageerror', (error) => errors.push(error.message))
  const state = () =>
    page.evaluate(
      '[Number.parseInt(document.querySelector("#count").textContent), document.querySelector("dialog").open]',
    )
  const shows = (listed: number, isOpen: boolean) =>
    expect.poll(state, { timeout: 20_000 }).toEqual([listed, isOpen])

  await page.goto(urlOf(await filesOf(episodes)))
  await shows(380, false)
  expect(await page.innerText('h1')).toBe('✕ Fail')
  expect(await page.evaluate('getComputedStyle(document.querySelector("h1")).color')).toBe(
    'rgb(179, 32, 26)',
  )

  await page.click('.failures a')
  await shows(380, true)
  expect(await page.locator('article h3 a').allInnerTexts()).toEqual(['none', 'tgcc'])
  expect(await page.innerText('article[aria-current=true]')).toMatch(/failed[^]*Expected[^]*Actual/)
  await page.click('dialog header button')
  await expect.poll(() => page.evaluate('location.hash')).toBe('')

  await page.selectOption('[name=family]', 'F')
  await shows(40, false)
  await page.fill('[name=search]', '"planisphere" horloge')
  await shows(2, false)
  await page.click('#list a')
  await page.reload()
  await shows(2, true)
  await page.evaluate('history.back()')
  await shows(2, false)
  await page.evaluate('history.back()')
  await shows(40, false)
  expect(errors).toEqual([])
}, 120_000)
