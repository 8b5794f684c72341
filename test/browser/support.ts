import { existsSync } from 'node:fs'
import { delimiter, join } from 'node:path'
import { pathToFileURL } from 'node:url'
import { type Browser, type BrowserContextOptions, chromium } from 'playwright-core'
import { afterAll, beforeAll, onTestFinished } from 'vitest'
import { tempFolder } from '../support/files.js'

/** The program that the variable names, or else the one on the PATH. */
export function findBrowser(name: string, variable: string): string {
  const found =
    process.env[variable] ??
    (process.env.PATH ?? '')
      .split(delimiter)
      .map((folder) => join(folder, name))
      .find((path) => existsSync(path))
  if (!found) throw new Error(`${name} is not on the PATH; install it, or set ${variable}`)
  return found
}

export const urlOf = (files: Record<string, string>) =>
  pathToFileURL(join(tempFolder(files), 'report.html')).href

/** Starts Chromium for this file's tests, and returns the function that opens a report in it. */
export function useChromium() {
  let browser: Browser
  beforeAll(async () => {
    const executablePath = findBrowser('chromium', 'CHROMIUM')
    browser = await chromium.launch({ executablePath, args: ['--disable-quic'] })
  })
  afterAll(() => browser?.close())

  /** `incidents` gathers every console message, error, dialog and request but that for the file itself. */
  return async (files: Record<string, string>, hash = '', options: BrowserContextOptions = {}) => {
    const url = urlOf(files)
    const page = await browser.newPage({ offline: true, ...options })
    onTestFinished(() => page.close())
    const incidents: string[] = []
    page.on('console', (message) => incidents.push(message.text()))
    page.on('pageerror', (error) => incidents.push(error.message))
    page.on('dialog', (dialog) => incidents.push(dialog.message()))
    page.on('request', (request) => request.url().startsWith(url) || incidents.push(request.url()))
    await page.goto(url + hash)
    return { page, incidents, count: () => page.innerText('#count') }
  }
}
