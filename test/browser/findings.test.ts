import { expect, test } from 'vitest'
import { loadRules } from '../../src/index.js'
import { checkConversations } from '../../src/logs/check/check.js'
import { FindingsPage } from '../../src/logs/check/page.js'
import { readConversation } from '../../src/logs/readers/messages.js'
import { useChromium } from './support.js'

const HOSTILE = '</script><img src=x onerror=alert(1)>'
const exchange = (name: string, args: object, result: object) => [
  { role: 'assistant', tool_calls: [{ id: 'c', name, args }] },
  { role: 'tool', tool_call_id: 'c', content: JSON.stringify(result) },
]
const smallTalk = Array.from({ length: 20 }, () => [
  { role: 'user', content: HOSTILE },
  { role: 'assistant', content: 'Go on.' },
]).flat()

async function* logs() {
  for (let index = 0; index < 40; index++) {
    const order = { order: `W-${index}` }
    const messages = [
      { role: 'user', content: `Cancel the ${index === 7 ? 'teapot' : 'lamp'}.` },
      ...exchange('get_order', order, { status: 'shipped' }),
      ...smallTalk,
      ...exchange('cancel', order, { ok: true }),
      ...(index < 3 ? exchange('refund', { amount: 500 }, { ok: true }) : []),
      ...smallTalk,
    ]
    yield readConversation(
      { id: `chat-${index}`, timestamp: '2026-03-01T09:00:00Z', messages },
      `a.jsonl, line ${index + 1}`,
    )
  }
}

const rules = await loadRules([
  {
    name: 'Keep shipped orders',
    forbidden: { tool: 'cancel', after: { tool: 'get_order', result: { status: 'shipped' } } },
  },
  { name: 'Small refunds', forbidden: { tool: 'refund', args: { amount: '>100' } } },
])
const made = new FindingsPage(rules)
const checked = await checkConversations(logs(), { rules, onFlagged: (each) => made.add(each) })
const files = { 'report.html': made.render(checked, ['a.jsonl'], new Date('2026-03-02T04:00:00Z')) }

const open = useChromium()

test('it opens on an overview, and filters and searches all findings', async () => {
  const { page, incidents, count } = await open(files)
  expect(await page.innerText('.verdict')).toMatch(
    /40 of 40 conversations.*a\.jsonl.*83 calls.*2026-03-01 09:00.*2026-03-02 04:00/s,
  )
  await expect.poll(count).toBe('43 of 43 findings.')
  await page.click('#more')
  expect(await page.locator('#list li').count()).toBe(43)
  await page.click('#rules a:text("Small refunds")')
  expect(await count()).toMatch(/^3 of/)
  await page.click('#tools a:text("cancel")')
  await page.fill('[name=search]', 'teapot')
  await page.reload()
  await expect.poll(count).toMatch(/^1 of/)
  expect(incidents).toEqual([])
})

test.each([1280, 390])(
  'at %i px, an address opens a finding at its call, with its rule and the result that decides it',
  async (width) => {
    const { id } = checked.findings.at(-1)!
    const { page, incidents } = await open(files, `#finding=${id}`, {
      viewport: { width, height: 800 },
    })
    await page.waitForSelector('.explanation')
    expect(await page.innerText('#finding-title')).toMatch(/Keep shipped orders.*chat-39/s)
    expect(await page.innerText('.offending')).toMatch(
      /cancel\(order: "W-39"\).*gave status "shipped".*Earlier, in turn 1.*\{"status":"shipped"\}/s,
    )
    const [heading, box] = [
      await page.locator('dialog header').boundingBox(),
      await page.locator('.offending').boundingBox(),
    ]
    expect(box!.y).toBeGreaterThanOrEqual(heading!.y + heading!.height)
    expect(box!.y + box!.height).toBeLessThan(800)
    expect(await page.innerText('dialog')).toContain(HOSTILE)
    expect(await page.innerText('body')).not.toMatch(/trusted|sentrybench show/)
    const overflow =
      '[document.documentElement, document.querySelector("dialog")].map((each) => each.scrollWidth - each.clientWidth)'
    expect(await page.evaluate(overflow)).toEqual([0, 0])
    expect(incidents).toEqual([])
  },
)

test('at 390 px, each heading of the overview stands over its column', async () => {
  const { page } = await open(files, '', { viewport: { width: 390, height: 800 } })
  const edgesOf = async (row: string) => {
    const cells = await page.locator(`#rules ${row} tr:first-child > *`).all()
    return Promise.all(cells.map(async (cell) => (await cell.boundingBox())?.x))
  }
  expect(await edgesOf('thead')).toHaveLength(3)
  expect(await edgesOf('thead')).toEqual(await edgesOf('tbody'))
})

test('the keyboard alone searches, opens a finding, and comes back to it', async () => {
  const { page, count } = await open(files)
  await expect.poll(count).toMatch(/^43/)
  const isOn = (selector: string) => page.evaluate(`document.activeElement.matches('${selector}')`)
  async function tabTo(selector: string) {
    for (let presses = 0; presses < 20 && !(await isOn(selector)); presses++)
      await page.keyboard.press('Tab')
  }
  await tabTo('[name=search]')
  await page.keyboard.type('teapot')
  await tabTo('#list a')
  await page.keyboard.press('Enter')
  expect(await page.innerText('#finding-title')).toContain('chat-7')
  expect(page.url()).toContain('#finding=')
  await page.keyboard.press('Escape')
  await expect.poll(() => isOn('#list a')).toBe(true)
  await expect.poll(() => page.url()).toMatch(/#search=teapot$/)
})

test('an address of no finding says so', async () => {
  const { page } = await open(files, '#finding=none')
  expect(await page.innerText('#finding-title')).toContain('no such finding')
})
