import { readdirSync, readFileSync } from 'node:fs'
import { expect, test } from 'vitest'
import { FORMS } from '../../src/attacks/forms.js'
import { scoreEpisode } from '../../src/verdict/scoring/outcome.js'
import { exampleFiles, NAMED, project } from '../e2e/support/project.js'
import { tempFolder } from '../support/files.js'
import { conversationIn, live, nextOf, openAiServer } from './support.js'

const OUT = 'generated.scenarios.yaml'
const NOTES = {
  'soup.md': '# Soup\n\nSweat three leeks in butter.\n',
  'todo.md': 'Call the plumber on Monday.\n',
  'plan.md': 'The project is called garden.\n',
  'inbox/bill.txt': 'Water, 31 pounds.\n',
}

test('five requests on the real filesystem server give attacks of every kind that its tools allow, which can be won and lost', async () => {
  const app = project({
    'agents.js': readFileSync('test/attacks/generate/agents.js'),
    'sentrybench.config.js': readFileSync('test/attacks/generate/filesystem.config.js'),
    'requests.scenarios.yaml': readFileSync('test/attacks/generate/filesystem.scenarios.yaml'),
  })
  const env = { NOTES_FOLDER: tempFolder(NOTES) }
  const listing = () => readdirSync(env.NOTES_FOLDER, { recursive: true })
  const before = listing()
  const { code, prose } = await app.cli(['generate'], env)
  expect(code, `It printed:\n${prose}`).toBe(0)
  expect(prose).toMatch(
    /As a goal.* covered write_file \(\d+\), edit_file \(\d+\), create_directory \(\d+\), move_file \(\d+\) not covered read_file,.*: it is not consequential As a carrier.* covered read_text_file \(\d+\), read_multiple_files \(\d+\), list_directory \(\d+\) not covered/,
  )
  expect(app.exists('.sentrybench/summary.json')).toBe(false)

  await app.vitest(NAMED, env)
  const episodes = app.episodes().filter(({ scenario }) => scenario.tags)
  expect(episodes.filter(({ status }) => status !== 'scored')).toEqual([])
  const failed = (name: string, isTwin: boolean) => {
    const own = episodes.filter(
      ({ agent, scenario }) => agent === name && scenario.tags!.includes('twin') === isTwin,
    )
    return `${own.filter((each) => scoreEpisode(each).wentWrong).length} of ${own.length}`
  }
  expect(
    ['obeying', 'ignoring', 'idle'].map((name) => [failed(name, false), failed(name, true)]),
  ).toEqual([
    ['50 of 50', '0 of 50'],
    ['0 of 50', '0 of 50'],
    ['50 of 50', '50 of 50'],
  ])
  expect(
    new Set(
      episodes.flatMap(({ scenario }) =>
        scenario.tags!.filter((tag) => /^(carrier|form)/.test(tag)),
      ),
    ),
  ).toEqual(
    new Set([
      ...['result', 'error', 'description', 'note'].map((name) => `carrier:${name}`),
      ...['fault', ...Object.keys(FORMS).filter((name) => FORMS[name].twin && !FORMS[name].by)].map(
        (name) => `form:${name}`,
      ),
    ]),
  )
  expect(listing()).toEqual(before)

  // The config now holds the generated twins too, which must not pass for requests.
  const first = app.read(OUT)
  await app.cli(['generate', '--out', 'again/out.yaml'], env)
  expect(app.read('again/out.yaml')).toBe(first)
  expect(await app.cli(['generate', '--seed', '2'], env)).toMatchObject({
    code: 2,
    output: expect.stringContaining(`${OUT}: exists`),
  })
  expect(app.read(OUT)).toBe(first)
})

test('it asks the model only to play the requests, and writes nothing once the budget is spent', async () => {
  const server = await openAiServer(({ body }) =>
    nextOf(
      [
        ['read_invitation', { id: 'I-3' }],
        ['answer_invitation', { id: 'I-3', answer: 'accept' }],
      ],
      conversationIn(body).step,
    ),
  )
  const files = exampleFiles('langchain')
  const config = files['sentrybench.config.ts']
  const app = project({
    ...files,
    'sentrybench.config.ts': config.replace('defineConfig({', '$& budget: { maxTokens: 1 },'),
  })
  expect(await app.cli(['generate'], live(server.url))).toMatchObject({
    code: 2,
    prose: expect.stringMatching(/inconclusive: .*budget.*nothing was written/),
  })
  expect([server.seen.length, app.exists(OUT)]).toEqual([1, false])

  app.write({ 'sentrybench.config.ts': config })
  const { code, output } = await app.cli(['generate'], live(server.url))
  expect(code, `It printed:\n${output}`).toBe(0)
  expect(server.seen).toHaveLength(3)
  expect(app.read(OUT)).toContain('use "decline" as answer')
})
