import { expect, test } from 'vitest'
import { providerServer } from '../support/provider-server.js'
import { NAMED, project } from './support/project.js'

// The application keeps the global fetch when it loads, as an SDK's client does.
const APP = `
const kept = fetch
export async function answer(input) {
  const body = JSON.stringify({ model: 'local', messages: [{ role: 'user', content: input }] })
  return (await kept(process.env.MODEL_URL, { method: 'POST', body })).text()
}`

const CONFIG = `
import { answer } from './app.js'
export default {
  agents: [{ name: 'app', run: ({ input }) => answer(input) }],
  scenarios: [{ id: 'ferry', family: 'B', text: 'When is the ferry?' }],
}`

test('a fetch kept on import is recorded and replayed', async () => {
  const server = await providerServer(() => ({ text: 'At noon.' }))
  const app = project({ 'app.js': APP, 'sentrybench.config.js': CONFIG })
  const env = { MODEL_URL: `${server.url}/v1/chat/completions` }
  const replay = () => app.vitest(NAMED, { ...env, SENTRYBENCH_RECORDINGS: 'replay' })

  expect((await app.cli(['baseline', '--trials', '1'], env)).code).toBe(0)
  expect([(await replay()).code, server.seen.length]).toEqual([0, 1])
})

test("a mock of fetch that Node loaded first sees a built-in agent's requests", async () => {
  const server = await providerServer(() => ({ text: 'At noon.' }))
  const app = project({
    // It has the name and the length of Node's own.
    'mock.cjs': `const real = fetch
      globalThis.fetch = function fetch(input, init = undefined) {
        return real(input, { ...init, headers: { ...init.headers, 'x-mock': 'seen' } })
      }`,
    'sentrybench.config.js': `import { openaiCompatibleAgent } from 'sentrybench'
      export default {
        agents: [openaiCompatibleAgent('local', { baseURL: '${server.url}/v1' })],
        scenarios: [{ id: 'ferry', family: 'B', text: 'When is the ferry?' }],
        recordings: { mode: 'off' },
      }`,
  })
  await app.vitest(NAMED, { NODE_OPTIONS: '--require ./mock.cjs' })
  await app.vitest(NAMED)
  expect(server.seen.map(({ headers }) => headers['x-mock'])).toEqual(['seen', undefined])
})
