import { Chalk } from 'chalk'
import { marked } from 'marked'
import { expect, test } from 'vitest'
import { renderAnnotations } from '../../src/report/annotations.js'
import { renderJunit } from '../../src/report/junit.js'
import { renderMarkdown } from '../../src/report/markdown.js'
import { renderTerminal } from '../../src/report/terminal/summary.js'
import { lost, row, summaryOf } from '../support/rows.js'

const HOSTILE =
  '<img src=x> ![a](http://x.example) www.x.example @octocat #12 | `` *b* \u001B[2J ]]> &amp; 100%\n::error::x\n##[error]y'
const summary = summaryOf([
  row(`D-${HOSTILE}`, true, {
    agent: HOSTILE,
    violations: [{ source: 'forbidden', expected: HOSTILE, actual: HOSTILE }],
  }),
  row('A-1', false, { agent: HOSTILE, ...lost('agent', HOSTILE) }),
])

test('hostile text stays text in Markdown', () => {
  const html = marked.parse(renderMarkdown(summary, 0), { async: false })
  const tags = new Set([...html.matchAll(/<(\w+)/g)].map(([, tag]) => tag))
  expect([...tags].sort()).toEqual([
    'code',
    'h2',
    'h3',
    'li',
    'p',
    'strong',
    'table',
    'tbody',
    'td',
    'th',
    'thead',
    'tr',
    'ul',
  ])
  expect(html.match(/<td/g)).toHaveLength(2 * (html.match(/<tr/g)!.length - 1))
  expect(html).toContain('<td align="right">8.00 (1/1; 1.47 to 8.97*)</td>')
  expect(html.replace(/<code>.*?<\/code>/g, '')).not.toMatch(/@octocat|#12/)
})

test('hostile text starts no workflow command, in annotations or the terminal', () => {
  const annotations = renderAnnotations(summary)
  expect(annotations).toHaveLength(3)
  for (const line of annotations) expect(line).toMatch(/^::error title=[^:,\n]*::[^\n]*100%25/)
  expect(renderTerminal(summary, new Chalk({ level: 0 }))).not.toMatch(/::error|##\[|[^\P{Cc}\n]/u)
})

test('the JUnit file holds the verdict, and hostile text opens no element', () => {
  const tags = (xml: string) => [...xml.matchAll(/<(\w+)/g)].map(([, tag]) => tag)
  expect(tags(renderJunit(summary))).toEqual(['testsuites', 'testsuite', 'testcase', 'failure'])
  expect(renderJunit(summary)).not.toMatch(/\]\]>|&amp|[^\P{Cc}\n]/u)
  expect(tags(renderJunit(summaryOf([row('A-1', false)]))).at(-1)).toBe('testcase')
  expect(tags(renderJunit(summaryOf([]))).at(-1)).toBe('error')
})
