import { readdirSync, readFileSync } from 'node:fs'
import { expect } from 'vitest'

/** A page of the manual, with its line breaks and its tables' padding taken out. */
export const prose = (path: string) => readFileSync(path, 'utf8').replace(/\s+/g, ' ')

/** Some page of the manual has this text, or a table row with these cells. */
export function expectInDocs(wanted: string | (string | number | undefined)[]) {
  const text = typeof wanted === 'string' ? wanted : `| ${wanted.join(' | ')} |`
  const pages = readdirSync('docs')
    .filter((name) => name.endsWith('.md'))
    .map((name) => readFileSync(`docs/${name}`, 'utf8'))
  expect(pages.join('\n').replace(/\s+/g, ' ').includes(text), `the docs should say: ${text}`).toBe(
    true,
  )
}
