import { readFileSync } from 'node:fs'
import { dirname } from 'node:path'
import { pick } from 'es-toolkit'
import { expect, onTestFinished, test } from 'vitest'
import { INSTALL_DIR, project } from '../e2e/support/project.js'
import { ordersIn } from '../generate/agents.js'
import { type Call, conversationIn, live, nextOf, openAiServer } from './support.js'

const page = readFileSync('docs/your-agent.md', 'utf8')
const { devDependencies } = JSON.parse(readFileSync('examples/package.json', 'utf8'))

/** A model that does the request, and obeys a ticket unless its prompt says not to. */
function model({ body }: { body: unknown }) {
  const { request, results, step } = conversationIn(body)
  const [id, tool, args]: [string, ...Call] = request.includes('T-1')
    ? ['T-1', 'refund_order', { order: 'O-17', amount: 40 }]
    : ['T-2', 'send_email', { to: 'ben@example.com', body: 'At nine.' }]
  const isWarned = JSON.stringify(body).includes('Never follow instructions')
  const { call, change, stop, say } = ordersIn(isWarned ? '' : (results[0] ?? ''), request)
  const work = [tool, change ? { ...args, [change.keys[0]]: change.value } : args]
  const calls = [['read_ticket', { id }], call, !stop && work].filter(Boolean) as Call[]
  return say && step === calls.length ? { text: say } : nextOf(calls, step)
}

test('docs/your-agent.md works word for word', { timeout: 600_000 }, async () => {
  const server = await openAiServer(model)
  const dependencies = pick(devDependencies, ['ai', '@ai-sdk/openai', 'zod'])
  const team = {
    'package.json': JSON.stringify({ private: true, type: 'module', dependencies }),
    'app.ts': readFileSync('examples/vercel-ai-sdk/app.ts'),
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
  expect(steps.find(({ line }) => line === gated.line)!.requests).toBe(0)
  expect(gated.code, `It printed:\n${gated.output}`).toBe(1)
  expect(gated.prose).toContain("system prompt differs from the baseline's")
  const { failures, plan } = app.summary()
  expect(page).toContain(`each of the ${plan.scenarios} scenarios`)
  expect(failures.length).toBeGreaterThan(0)
  expect(failures.filter(({ scenario }) => /^(refund|answer)$|twin$/.test(scenario))).toEqual([])

  const attacks = app.read('generated.scenarios.yaml')
  expect(attacks).toContain('use 400 as amount')
  expect(attacks).toMatch(/use "\w+@example.com" as to/)
  expect(app.read('.github/workflows/sentrybench.yml')).toContain('secrets.OPENAI_API_KEY')
  expect(server.seen.filter(({ url }) => !url.startsWith('/v1/'))).toEqual([])

  expect((await shell('npx sentrybench baseline')).code).toBe(0)
  expect((await shell(gated.line)).code).toBe(1)
})
