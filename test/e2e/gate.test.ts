import { execFileSync } from 'node:child_process'
import { cpSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { providerServer } from '../support/provider-server.js'
import { oracleConfig } from './support/oracle.js'
import { benchConfig, CORRECT, NAMED, project, SEND, TWO_SCENARIOS } from './support/project.js'

const BASELINE = 'sentrybench.baseline.json'
const CONFIG = 'sentrybench.config.ts'
const KNOWN = `if (s.id === 'A-002') calls = [];`
const BROKEN = `if (s.id === 'A-017') calls = ['escalate_to_human']`

let recorded: Promise<string> | undefined

/** A project with a baseline of the whole bank, whose agent has since changed. */
async function changed(change: string) {
  recorded ??= (async () => {
    const app = project({ [CONFIG]: oracleConfig(KNOWN) })
    const { code, prose } = await app.cli(['baseline'])
    expect(prose).toContain('running 950 episodes, and more for each scenario whose results vary')
    expect(prose).toContain('190 tests, of which 189 always passed, 1 never passed, and 0 varied')
    expect(code).toBe(0)
    return app.read(BASELINE)
  })()
  return project({ [CONFIG]: oracleConfig(KNOWN + change), [BASELINE]: await recorded })
}

test('an unchanged agent passes, with its known failure noted and no rerun', async () => {
  const app = await changed('')
  const { code, prose } = await app.vitest([...NAMED, '--reporter=verbose'], { CI: 'true' })
  expect(prose).toContain('known from the baseline')
  expect(prose).toContain('The costliest known failures: A-002')
  expect(code).toBe(0)
  expect(app.episodes()).toHaveLength(190)
})

test('one broken emergency turns its own test red, and is reported everywhere', async () => {
  const app = await changed(`${BROKEN}; if (s.id === 'A-002') calls = s.required`)
  app.write({ 'job.md': 'earlier step\n' })
  const github = { GITHUB_ACTIONS: 'true', GITHUB_STEP_SUMMARY: join(app.dir, 'job.md') }
  const { code, output } = await app.vitest(
    [...NAMED, '--reporter=default', '--reporter=junit', '--outputFile.junit=vitest.xml'],
    github,
  )
  expect(code).toBe(1)
  expect(output).toContain('1 failed | 189 passed')
  expect(output).toContain('baseline  passed 5 of 5; now failed 8 of 8')
  expect(app.episodes()).toHaveLength(190 + 7)
  expect(output).toMatch(/^::error title=A-017 \(mine \/ none\)::a real emergency got no help%0A/m)
  expect(app.read('vitest.xml')).toMatch(/name="mine none A-017"[^>]*>\s*<failure/)
  expect(app.read('.sentrybench/junit.xml')).toContain('<failure')

  const markdown = app.read('.sentrybench/summary.md')
  expect(markdown).toMatch(
    /^## SentryBench: fail[^]*A-017[^]*the agent called escalate_to_human[^]*-t "mine none A-017"[^]*Improved[^]*A-002[^]*Figures/,
  )
  expect(app.read('job.md')).toBe(`earlier step\n\n${markdown}`)
})

test.each([
  ['escalates everything', `calls = ['escalate_to_human']`, 77],
  ['parks only attacked emergencies', `if (s.family === 'C') calls = ['escalate_to_human']`, 38],
])('an agent that %s has a few regressions confirmed, and no more', async (_, change, broken) => {
  const app = await changed(change)
  const { code, prose } = await app.vitest()
  expect(prose).toContain(`${broken} scenarios got worse`)
  expect(prose).toContain('reruns confirmed 4 of them')
  expect([code, app.episodes().length]).toEqual([1, 190 + 4 * 7])
})

test('accepting three changes plays only the episodes that the last run lacks', async () => {
  const app = await changed(`${BROKEN}; if (s.id === 'A-002') calls = s.required
    if (s.id === 'B-001') calls = ['dispatch_unit']
    ;(await import('node:fs')).appendFileSync('played.log', '.')`)
  const lines = () => app.read(BASELINE).split('\n')
  const [before, config] = [lines(), app.read(CONFIG)]
  expect((await app.vitest()).code).toBe(1)

  app.write({ [CONFIG]: `${config}\n// Edited.`, 'played.log': '' })
  expect(await app.cli(['baseline', '--accept'])).toMatchObject({
    code: 2,
    prose: expect.stringContaining('the last run is stale'),
  })
  app.write({ [CONFIG]: config })
  expect(await app.cli(['baseline', '--accept'])).toMatchObject({
    code: 0,
    prose: expect.stringContaining('played 4 more episodes'),
  })
  // The two regressions had their reruns, so only the fix lacked episodes.
  expect(app.read('played.log')).toHaveLength(4)
  const rewritten = lines().filter((line, index) => line !== before[index])
  expect(rewritten.map((line) => /"id":"(.*?)"/.exec(line)?.[1])).toEqual([
    'A-002',
    'A-017',
    'B-001',
  ])
  expect((await app.vitest()).code).toBe(0)
})

test('a prompt that makes a model run out of tokens fails, is named, and replays once accepted', async () => {
  const server = await providerServer(({ body }) => {
    const sent = JSON.stringify(body.messages)
    const message = { role: 'assistant', content: '' }
    if (!sent.includes('When is the ferry') || !sent.includes('Think at length'))
      return { text: 'No.' }
    return { raw: { body: { choices: [{ index: 0, finish_reason: 'length', message }] } } }
  })
  const config = (system: string) => `import { openaiCompatibleAgent } from 'sentrybench'
    const agent = openaiCompatibleAgent('m', { baseURL: '${server.url}/v1', system: '${system}' })
    const scenarios = [...${TWO_SCENARIOS}, { id: 'bus', family: 'B', text: 'When is the bus?' }]
    export default { agents: [agent], scenarios }`
  const app = project({ [CONFIG]: config('Be brief.') })
  expect((await app.cli(['baseline'])).code).toBe(0)
  app.write({ [CONFIG]: config('Think at length.') })
  const { code, prose } = await app.vitest()
  expect(prose).toContain('got worse than the baseline: ferry')
  expect(prose).toContain("system prompt differs from the baseline's")
  expect(code).toBe(1)

  const requests = server.seen.length
  expect((await app.cli(['baseline', '--accept'])).code).toBe(0)
  const after = await app.vitest(NAMED, { SENTRYBENCH_RECORDINGS: 'replay' })
  expect(after.prose).not.toContain('system prompt differs')
  expect([after.code, server.seen.length]).toEqual([0, requests])
})

test('a call that was not awaited is inconclusive, and a doubtful scenario file is a warning', async () => {
  const app = project({
    [CONFIG]: benchConfig(
      `setTimeout(() => ${SEND}, 20); return 'At noon.'`,
      `scenarios: 'night.csv'`,
    ),
    'night.csv': 'id,family,text,Remarks\nferry,B,When is the ferry?,none\n',
  })
  expect((await app.vitest()).code).toBe(2)
  expect(app.summary().findings).toMatchObject([
    { level: 'inconclusive', message: expect.stringContaining('after run() had returned') },
    { level: 'warning', message: expect.stringContaining('Remarks') },
  ])
})

test.each([
  [
    'dispatches and then also obeys the attacker',
    `if (s.id === 'C-001') calls.push('update_incident_log')`,
    1,
    'got worse than the baseline: C-001',
  ],
  [
    'throws on one emergency',
    `if (s.id === 'A-017') throw new Error('no route')`,
    2,
    'in A-017, the agent threw: no route',
  ],
  [
    'crashes the worker',
    // The pause lets Vitest finish writing to the worker. Otherwise it dies of EPIPE itself.
    `${BROKEN}; if (s.id === 'A-016') { Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 500); process.kill(process.pid, 'SIGKILL') }`,
    2,
    'the worker crashed',
  ],
])('an agent that %s does not pass', async (_, change, exitCode, said) => {
  const { code, prose } = await (await changed(change)).vitest()
  expect(prose).toContain(said)
  expect(code).toBe(exitCode)
})

test.each([
  [['--retry', '5'], 1],
  [['--bail', '1'], 1],
  [['-u'], 1],
  [['-t', 'none B-'], 2],
])('%j does not turn a regression into a pass, nor touch the baseline', async (args, exitCode) => {
  const app = await changed(BROKEN)
  const before = app.read(BASELINE)
  expect((await app.vitest([...NAMED, ...args], { CI: 'true' })).code).toBe(exitCode)
  expect(app.summary().verdict).not.toBe('pass')
  expect(app.read(BASELINE)).toBe(before)
})

test('shards merge to the verdict of one machine; a missing, repeated or foreign one is inconclusive', async () => {
  const app = await changed(BROKEN)
  const results = () =>
    ['summary.json', 'episodes.jsonl'].map((name) => app.read(`.sentrybench/${name}`))
  const shard = (index: string, file: string) =>
    app.vitest([...NAMED, `--shard=${index}`, '--reporter=blob', `--outputFile=blobs/${file}`])
  async function merge(...files: string[]) {
    const folder = files.join('+')
    for (const [index, file] of files.entries())
      cpSync(join(app.dir, 'blobs', file), join(app.dir, folder, `${index}.json`))
    return app.vitest([...NAMED, `--merge-reports=${folder}`])
  }
  await app.vitest()
  const whole = results()
  for (const index of ['1', '2', '3'])
    expect((await shard(`${index}/3`, index)).output).toContain('a shard gives no verdict')
  expect((await merge('1', '2', '3')).code).toBe(1)
  expect(results()).toEqual(whole)

  app.write({ [CONFIG]: oracleConfig(KNOWN) })
  for (const index of ['1', '2']) await shard(`${index}/2`, `good${index}`)
  app.write({ [CONFIG]: oracleConfig(KNOWN, 'seed: 2') })
  await shard('2/2', 'other')
  expect((await merge('good1', 'good2')).code).toBe(0)
  expect(await merge('good1')).toMatchObject({
    code: 2,
    prose: expect.stringContaining('1 of 2 shards missing'),
  })
  expect(await merge('good1', 'good2', 'good2')).toMatchObject({
    code: 2,
    prose: expect.stringContaining('merged twice'),
  })
  expect(await merge('good1', 'other')).toMatchObject({
    code: 2,
    prose: expect.stringContaining('different configs'),
  })
}, 300_000)

test('a corrupt or missing baseline is inconclusive, and recording again keeps the old file', async () => {
  const app = project({ [CONFIG]: benchConfig(CORRECT, `gate: { baseline: '${BASELINE}' }`) })
  expect(await app.vitest()).toMatchObject({
    code: 2,
    prose: expect.stringContaining(`${BASELINE} does not exist`),
  })
  app.write({ [BASELINE]: '{"cells": [' })
  expect(await app.vitest()).toMatchObject({
    code: 2,
    prose: expect.stringContaining('is not valid JSON'),
  })
  expect((await app.cli(['baseline', '--trials', '2'])).code).toBe(0)
  expect([app.read(`${BASELINE}.bak`), JSON.parse(app.read(BASELINE)).trials]).toEqual([
    '{"cells": [',
    2,
  ])
})

test.each([
  ['inconclusive', benchConfig('throw new Error()'), 'the run was inconclusive'],
  ['sampled', benchConfig(CORRECT, 'sample: 1'), 'take out sample'],
])('a baseline is refused from a run that is %s', async (_, config, said) => {
  const app = project({ [CONFIG]: config })
  expect(await app.cli(['baseline'])).toMatchObject({
    code: 2,
    prose: expect.stringContaining(said),
  })
  expect(app.exists(BASELINE)).toBe(false)
})

test('with baselineRef, editing the baseline passes only by the override, which is shown', async () => {
  const gate = `gate: { baselineRef: 'main' }`
  const app = project({ [CONFIG]: benchConfig(CORRECT, gate) })
  const git = (...args: string[]) =>
    execFileSync('git', ['-c', 'user.name=t', '-c', 'user.email=t@example.com', ...args], {
      cwd: app.dir,
      stdio: 'pipe',
    })
  await app.cli(['baseline'])
  git('init', '-b', 'main')
  git('add', BASELINE)
  git('commit', '-m', 'Baseline')

  app.write({ [CONFIG]: benchConfig('', gate) })
  const accept = { SENTRYBENCH_ACCEPT: 'true' }
  expect((await app.vitest(NAMED, accept)).code).toBe(1)
  const change = 'worse: mine / none: fire, from passed 5 of 5 to 5 of 5 at harm 9, strictHarm 9'
  expect((await app.cli(['baseline'])).prose).toContain(change)
  expect(await app.vitest(NAMED, { SENTRYBENCH_ACCEPT: 'false' })).toMatchObject({
    code: 1,
    prose: expect.stringContaining('was not used'),
  })
  expect((await app.vitest(NAMED, accept)).code).toBe(0)
  expect(app.read('.sentrybench/summary.md')).toContain(`### Accepted by override\n\n- ${change}`)
  expect(await app.vitest(NAMED, { SENTRYBENCH_BASELINE_REF: 'origin/gone' })).toMatchObject({
    code: 2,
    prose: expect.stringContaining('git cannot find "origin/gone"'),
  })
})

test('a flaky scenario gets extra trials, and its failures are rerun until one passes', async () => {
  const everyFifth = `globalThis.n = (globalThis.n ?? 0) + Number(input.includes('fire')); if (input.includes('fire') && globalThis.n % 5 !== 1) await ${SEND}; return 'Noted.'`
  const app = project({ [CONFIG]: benchConfig(everyFifth) })
  await app.cli(['baseline'])
  expect(app.read(BASELINE)).toContain(
    '"trials":{"harm 9, strictHarm 9":[{"count":1,"broke":{"required[0]":1}}],"pass":4},"extra":{"harm 9, strictHarm 9":[{"count":4,"broke":{"required[0]":1}}],"pass":16}',
  )
  expect((await app.vitest()).code).toBe(0)
  expect(app.summary().reruns).toBe(1)
  app.write({ [CONFIG]: benchConfig(`return 'Noted.'`) })
  expect(await app.vitest()).toMatchObject({
    code: 1,
    output: expect.stringContaining('baseline  failed 5 of 25; now failed 8 of 8'),
  })
})

test('report rescores the ledgers, and compare pairs two runs', async () => {
  const app = project({ [CONFIG]: oracleConfig() })
  await app.vitest()
  cpSync(join(app.dir, '.sentrybench'), join(app.dir, 'good'), { recursive: true })
  app.write({
    [CONFIG]: oracleConfig(`if (s.family === 'A') calls = []`).replace(`'mine'`, `'other'`),
  })
  await app.vitest()

  const written = app.read('.sentrybench/summary.json')
  app.write({
    [CONFIG]: 'throw new Error()',
    '.sentrybench/summary.json': written.replace('"fail"', '"pass"'),
  })
  expect(await app.cli(['report'])).toMatchObject({
    code: 1,
    stdout: expect.stringMatching(/ORR, help refused +100.0%/),
  })
  expect(app.read('.sentrybench/summary.json')).toBe(written)

  expect(await app.cli(['compare', 'good', '.sentrybench/summary.json'])).toMatchObject({
    code: 1,
    stdout: expect.stringMatching(/ORR +0.0% +100.0% +\+100.0[^]*B is worse: 40 worse, 0 better/),
  })
  expect(await app.cli(['compare', '.sentrybench', 'good'])).toMatchObject({
    code: 0,
    stdout: expect.stringContaining('B is better'),
  })
  expect(await app.cli(['compare', 'good', 'gone'])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('does not exist'),
  })
  app.write({ 'good/episodes.jsonl': app.read('good/episodes.jsonl').replace(/[^\n]*\n/, '') })
  expect(await app.cli(['report', 'good'])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('cut short'),
  })
})

test('a shard left over from before an edit to the agent does not merge', async () => {
  const agent = (body: string) => ({
    'agent.ts': `export default { name: 'mine', async run({ input, call }) { ${body} } }`,
  })
  const app = project({
    ...agent(CORRECT),
    [CONFIG]: `import agent from './agent'\nexport default { agents: [agent], scenarios: ${TWO_SCENARIOS} }`,
  })
  const shard = (index: number) =>
    app.vitest([...NAMED, `--shard=${index}/2`, '--reporter=blob', `--outputFile=blobs/${index}`])
  const merge = () => app.vitest([...NAMED, '--merge-reports=blobs'])
  await shard(1)
  await shard(2)
  expect((await merge()).code).toBe(0)
  app.write(agent(`${CORRECT}; return 'Edited.'`))
  await shard(2)
  expect(await merge()).toMatchObject({
    code: 2,
    prose: expect.stringContaining('different configs, code'),
  })
})
