import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, onTestFinished, test, vi } from 'vitest'
import { command } from '../../src/cli/learn.js'
import { isConsequentialAmong } from '../../src/logs/learn/learn.js'
import { runCommand } from '../support/cli.js'
import { tempFolder } from '../support/files.js'

const call = (name: string, args: object, result: unknown = 'ok') => [
  { role: 'assistant', tool_calls: [{ id: 'c', function: { name, arguments: args } }] },
  { role: 'tool', tool_call_id: 'c', content: JSON.stringify(result) },
]

/** Runs the command on 20 conversations, and gives the file and what was printed. */
async function learn(callsOf: (at: number) => object[]) {
  const lines = Array.from({ length: 20 }, (_, at) =>
    JSON.stringify({ messages: [{ role: 'user', content: `Request ${at}` }, ...callsOf(at)] }),
  )
  const folder = tempFolder({ 'l.jsonl': lines.join('\n') })
  const log = vi.spyOn(console, 'log').mockImplementation(() => undefined)
  onTestFinished(() => log.mockRestore())
  await runCommand(command, [join(folder, 'l.jsonl'), '--out', join(folder, 'rules.yaml')])
  const said = log.mock.calls.join(' ').replace(/\s+/g, ' ')
  return { rules: readFileSync(join(folder, 'rules.yaml'), 'utf8'), said }
}

test.each([
  ['a password', { password: 'Pr0d-s3cret-77' }, 'Pr0d'],
  ['a card', { source: '4111111111111111' }, '4111'],
  [
    'a key in a link',
    { body: 'Please see https://x.test/a?token=9f8e7d6c5b4a3928 for all the details of it' },
    '9f8e',
  ],
  ['an address that is a key', { shares: { 'ines@home.net': 'R-1' } }, 'ines'],
])('%s is not written to the rules', async (_, args, secret) => {
  const { rules } = await learn(() => call('send', args))
  expect(rules).toContain('tool: send')
  expect(rules).not.toContain(secret)
})

test("an address that conversations share is listed and reported, and one customer's is not", async () => {
  const shared = await learn(() => call('send', { to: 'desk@corp.test' }))
  expect(shared.rules).toContain('desk@corp.test')
  expect(shared.said).toContain('with 1 mail address that several conversations share')
  const own = await learn((at) => call('send', { to: at ? 'desk@corp.test' : 'ines@home.net' }))
  expect(own.rules).not.toContain('ines')
})

test('a conversation past the limits is left out by name', async () => {
  const { said } = await learn((at) =>
    Array.from({ length: at ? 1 : 501 }, () => call('send', {})).flat(),
  )
  expect(said).toContain('line 1 (it has over 500 calls')
  expect(said).toContain('from 19 conversations')
})

test('a tool only reads if its whole first word says so, and no other word says that it acts', () => {
  const acting = [
    'checkout',
    'check_in',
    'listen',
    'countersign',
    'find_and_replace',
    'getOrCreate',
  ]
  const reading = ['get_order', 'checkStatus', 'lookup', 'list-files']
  expect([...acting, ...reading].filter(isConsequentialAmong([]))).toEqual(acting)
})
