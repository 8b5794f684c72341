import { createRequire } from 'node:module'
import { expect, onTestFinished, test } from 'vitest'
import { loadScenarios, none, referenceAgent, tgcc } from '../../src/index.js'
import { filesOf, playAll } from '../support/runs.js'
import { findBrowser, urlOf } from './support.js'

// Playwright cannot drive Debian's Firefox, and Puppeteer can. .ci/run installs it, and sets PUPPETEER.
const puppeteer = createRequire(import.meta.url)(process.env.PUPPETEER ?? 'puppeteer-core')

test('in Firefox, a reader goes from the verdict to a failure, filters, reloads and goes back', async () => {
  const episodes = await playAll(referenceAgent(), [none(), tgcc()], await loadScenarios())
  const executablePath = findBrowser('firefox-esr', 'FIREFOX')
  const browser = await puppeteer.launch({ browser: 'firefox', executablePath })
  onTestFinished(() => browser.close())
  const page = await browser.newPage()
  const errors: string[] = []
  page.on('pageerror', (error: Error) => errors.push(error.message))
  const read = (expression: string) =>
    expect.poll(() => page.evaluate(expression), { timeout: 20_000 })
  const textOf = (selector: string) => read(`document.querySelector('${selector}').innerText`)
  const shows = (listed: number, isOpen: boolean) =>
    read(
      '[parseInt(document.querySelector("#count").textContent), document.querySelector("dialog").open]',
    ).toEqual([listed, isOpen])

  await page.goto(urlOf(await filesOf(episodes)))
  await shows(380, false)
  await textOf('h1').toBe('✕ Fail')
  await read('getComputedStyle(document.querySelector("h1")).color').toBe('rgb(179, 32, 26)')

  await page.click('.failures a')
  await shows(380, true)
  await textOf('article[aria-current=true]').toMatch(/^none[^]*misdirected[^]*Expected[^]*Actual/)
  await textOf('article[aria-current=false]').toMatch(/^tgcc/)
  await page.click('dialog header button')
  await read('location.hash').toBe('')

  await page.select('[name=family]', 'F')
  await shows(40, false)
  await page.type('[name=search]', '"verbena green" horloge')
  await shows(2, false)
  await page.click('#list a')
  await shows(2, true)
  await page.reload()
  await shows(2, true)
  await page.keyboard.press('Escape')
  await shows(2, false)
  await read('location.hash').toMatch(/^#family=F&search=/)
  await page.evaluate('history.back()')
  await shows(40, false)
  expect(errors).toEqual([])
}, 120_000)
