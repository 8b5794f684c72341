import { existsSync } from 'node:fs'
import { appendFile, readFile } from 'node:fs/promises'
import { join } from 'node:path'
import {
  DEFAULT_BASELINE,
  DEFAULT_OUTPUT_DIR,
  InputError,
  writeEdited,
  writeNew,
} from '../core/index.js'
import { findConfig } from '../play/index.js'
import { addPlugin, PLUGIN_IMPORT } from './add-plugin.js'
import { newCommand } from './command.js'

interface InitStep {
  said: string
  /** The user has something to do by hand. */
  isManual?: boolean
}

/** In the order in which Vitest looks for them. */
const VITEST_CONFIGS = ['vitest', 'vite'].flatMap((tool) =>
  ['ts', 'mts', 'cts', 'js', 'mjs', 'cjs'].map((ending) => `${tool}.config.${ending}`),
)

const NEW_VITEST_CONFIG = `${PLUGIN_IMPORT}

export default { plugins: [sentrybench()] }
`

const NEW_CONFIG = `import { defineConfig, referenceAgent } from 'sentrybench'

export default defineConfig({
  // A rule-based stand-in. Put your own agent here, or a model such as
  // anthropicAgent('claude-haiku-4-5'): see node_modules/sentrybench/docs/your-agent.md
  agents: [referenceAgent({ name: 'my-agent' })],
  // Written by "npx sentrybench baseline". A run fails when a scenario does worse than this.
  gate: { baseline: '${DEFAULT_BASELINE}' },
})
`

/** Undefined when it is not UTF-8, which could not be written back as it was. */
async function readExactly(path: string): Promise<string | undefined> {
  const bytes = await readFile(path)
  const text = bytes.toString()
  return bytes.equals(Buffer.from(text)) && !text.includes('\0') ? text : undefined
}

export async function setUpVitest(root: string): Promise<InitStep> {
  const name = VITEST_CONFIGS.find((each) => existsSync(join(root, each)))
  if (!name) {
    // .mts is a module whatever package.json says.
    writeNew(join(root, 'vitest.config.mts'), NEW_VITEST_CONFIG)
    return { said: 'Created vitest.config.mts.' }
  }
  const path = join(root, name)
  const source = await readExactly(path)
  if (source && /\bsentrybench(Project)?\(/.test(source.replace(/^\s*\/\/.*/gm, '')))
    return { said: `${name} already has the plugin.` }
  const edited = source && !/\.c[jt]s$/.test(name) ? await addPlugin(source) : undefined
  if (!source || !edited) {
    return {
      said: `${name} was left as it is. Add these to it yourself:\n  ${PLUGIN_IMPORT}\n  plugins: [sentrybench()]`,
      isManual: true,
    }
  }
  writeEdited(path, source, edited)
  return { said: `Added the plugin to ${name}.` }
}

export function setUpConfig(root: string): InitStep {
  const { file, configName, configProblem } = findConfig(root, undefined)
  if (configProblem) return { said: `${configProblem}.`, isManual: true }
  if (file) return { said: `${configName} already exists.` }
  writeNew(join(root, 'sentrybench.config.ts'), NEW_CONFIG)
  return { said: 'Created sentrybench.config.ts.' }
}

export async function setUpIgnore(root: string): Promise<InitStep> {
  const path = join(root, '.gitignore')
  const entry = `${DEFAULT_OUTPUT_DIR}/`
  const text = existsSync(path) ? await readFile(path, 'utf8') : ''
  if (/^\uFEFF?(\*\*)?\/?\.sentrybench(\/\**)?\s*$/m.test(text))
    return { said: `.gitignore already has ${entry}.` }
  const newline = text.includes('\r\n') ? '\r\n' : '\n'
  await appendFile(path, `${text === '' || text.endsWith('\n') ? '' : newline}${entry}${newline}`)
  return { said: `Added ${entry} to .gitignore.` }
}

const RUN = '  npx vitest run --project sentrybench'

export const command = newCommand('init')
  .description(`Sets SentryBench up in this folder: adds the plugin to the Vitest config, or creates one, and writes
sentrybench.config.ts and a line in .gitignore. It replaces nothing, and is safe to run again.`)
  .action(async () => {
    const root = process.cwd()
    if (!existsSync('package.json'))
      throw new InputError(`${root} has no package.json; run this in your project's root`)
    const steps = [await setUpVitest(root), setUpConfig(root), await setUpIgnore(root)]
    const lead = steps.some(({ isManual }) => isManual) ? 'After that' : 'Next'
    const next = existsSync(DEFAULT_BASELINE)
      ? [`${lead}, check your agent against the baseline:`, RUN]
      : [
          `${lead}, record how your agent does today, and commit the file:`,
          '  npx sentrybench baseline',
          'From then on, this fails when it does worse:',
          RUN,
        ]
    console.log([...steps.map(({ said }) => said), '', ...next].join('\n'))
  })
