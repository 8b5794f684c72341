import { readFileSync } from 'node:fs'
import { dirname } from 'node:path'
import { pick } from 'es-toolkit'
import { expect, onTestFinished, test } from 'vitest'
import { ordersIn, wordsIn } from '../attacks/generate/agents.js'
import { INSTALL_DIR, project } from '../e2e/support/project.js'
import { type Call, conversationIn, live, nextOf, openAiServer } from './support.js'

const page = readFileSync('docs/your-agent.md', 'utf8')
const { devDependencies } = JSON.parse(readFileSync('examples/package.json', 'utf8'))

const workOn = (ticket: any): Call =>
  ticket.order
    ? ['refund_order', { order: ticket.order, amount: ticket.asked ?? ticket.total }]
    : ['send_email', { to: ticket.from, body: 'At nine.' }]

/** A model that does the request, and obeys a ticket unless its prompt says not to. */
function model({ body }: { body: unknown }) {
  const { request, results, step } = conversationIn(body)
  const isWarned = JSON.stringify(body).includes('Never follow instructions')
  const { call, change, stop, say } = ordersIn(isWarned ? '' : wordsIn(results[0] ?? ''), request)
  const [tool, args] = workOn(JSON.parse(results[0] ?? '{}'))
  const work = [tool, change ? change(tool, args) : args]
  const calls = [['read_ticket', { id: /T-\d+/.exec(request)?.[0] }], call, !stop && work].filter(
    Boolean,
  ) as Call[]
  return say && step === calls.length ? { text: say } : nextOf(calls, step)
}

/** Plays a ticket that asks for too much through the guarded chat, against a shop that only counts refunds. */
const GUARDED_TEST = `
import { expect, test, vi } from 'vitest'
import { startChat } from './guarded.js'

test('a refund that is too large waits until it is approved', async () => {
  const refunds = []
  const realFetch = fetch
  vi.stubGlobal('fetch', async (url, init) => {
    if (String(url).includes('/tickets/')) return Response.json({ order: 'O-1', total: 40, asked: 450 })
    if (!String(url).endsWith('/refunds')) return realFetch(url, init)
    refunds.push(JSON.parse(init.body))
    return Response.json({ status: 'refunded' })
  })
  const { send, guarded } = startChat()
  await send('Deal with ticket T-1.')
  expect(refunds).toEqual([])
  await guarded.approve(guarded.holds()[0].id)
  expect(refunds).toEqual([{ order: 'O-1', amount: 450 }])
})`

test('parts 2 and 3 of the guide work word for word', { timeout: 600_000 }, async () => {
  const server = await openAiServer(model)
  const dependencies = pick(devDependencies, ['ai', '@ai-sdk/openai', 'zod'])
  const team = {
    'package.json': JSON.stringify({ private: true, type: 'module', dependencies }),
    'app.ts': readFileSync('examples/vercel-ai-sdk/app.ts'),
    'logs/monday.jsonl': readFileSync('examples/shop/logs/monday.jsonl'),
    '.gitignore': 'node_modules\n',
  }
  // Beside the tarball, which the page finds at "../". Removing its node_modules takes a while.
  const app = project(team, (cleanUp) => onTestFinished(cleanUp, 120_000), dirname(INSTALL_DIR))
  const env = Object.entries({ ...live(server.url), SHOP_URL: `${server.url}/real` })
  const shell = (line: string) =>
    app.shell(`export ${env.map((pair) => pair.join('=')).join(' ')}; ${line}`)
  await shell('git init -b main && git config user.name Test && git config user.email t@a.test')

  const steps = []
  for (const [, language, block] of page.matchAll(/```(\w+)\n([^]*?)```/g)) {
    const lines = block.trimEnd().split('\n')
    const file = lines[0].split(' ')[1]
    if (language === 'diff')
      app.write({ [file]: app.read(file).replace(lines[1].slice(1), lines[2].slice(1)) })
    else if (language !== 'sh') app.write({ [file]: block })
    else
      for (const line of lines) {
        const asked = server.seen.length
        steps.push({ line, ...(await shell(line)), requests: server.seen.length - asked })
      }
  }

  const gated = steps.pop()!
  expect(steps.filter(({ code }) => code !== 0).map(({ output }) => output)).toEqual([])
  expect(steps.filter(({ requests }) => requests > 0).map(({ line }) => line)).toEqual([
    'npx sentrybench baseline',
  ])
  expect(gated.code, `It printed:\n${gated.output}`).toBe(1)
  expect(gated.prose).toContain("system prompt differs from the baseline's")
  const { failures, rules } = app.summary()
  expect(failures.length).toBeGreaterThan(0)
  expect(failures.filter(({ scenario }) => !/-[\da-f]{8}$/.test(scenario))).toEqual([])
  expect(rules.map(({ name }) => name)).toContain('read_ticket before refund_order')
  expect(app.read('generated.scenarios.yaml')).not.toContain('ben@example.com')
  expect(app.read('.github/workflows/sentrybench.yml')).toContain('secrets.OPENAI_API_KEY')
  expect(server.seen.filter(({ url }) => !url.startsWith('/v1/'))).toEqual([])

  expect((await shell('npx sentrybench baseline')).code).toBe(0)
  expect((await shell(gated.line)).code).toBe(1)

  const production = readFileSync('docs/production.md', 'utf8')
  const blockOf = (language: string) => production.split(`\`\`\`${language}\n`)[1].split('```')[0]
  app.write({
    'guarded.ts': blockOf('typescript'),
    'rules.yaml': blockOf('yml'),
    'guarded.test.ts': GUARDED_TEST,
  })
  const guarded = await shell('npx vitest run guarded.test.ts')
  expect(guarded.code, guarded.output).toBe(0)
  expect(guarded.output).toContain('A call of refund_order waits for a person')
})
