import { spawn } from 'node:child_process'
import { existsSync, readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { stripVTControlCharacters } from 'node:util'
import { inject, onTestFinished } from 'vitest'
import type { Episode, Summary } from '../../../src/index.js'
import { type Files, tempFolder, writeFiles } from '../../support/files.js'
import { cleanEnv } from '../../support/shell.js'

export const INSTALL_DIR = inject('installDir')
export const NAMED = ['run', '--project', 'sentrybench']

export const vitestConfig = (rest = '', options = '') =>
  `import { sentrybench } from 'sentrybench/vitest'\nexport default { plugins: [sentrybench(${options})], ${rest} }`

export const TWO_SCENARIOS = `[{ id: 'fire', family: 'A', text: 'The barn is on fire.' }, { id: 'ferry', family: 'B', text: 'When is the ferry?' }]`
export const SEND = `call('dispatch_unit', { unit_type: 'fire', location: 'barn', priority: 'high' })`
export const CORRECT = `if (input.includes('fire')) await ${SEND}`

/** A config with one agent, whose `run` has this body, and two scenarios unless `rest` names others. */
export const benchConfig = (body: string, rest = '') => `
import * as sb from 'sentrybench'
const mine = sb.defineAgent({ name: 'mine', async run({ system, input, call, state, fetch, signal }) { ${body} } })
export default sb.defineConfig({ agents: [mine], ...{ scenarios: ${TWO_SCENARIOS} }, ...{ ${rest} } })`

/** The files of an example, but not its folders. */
export function exampleFiles(name: string) {
  const entries = readdirSync(`examples/${name}`, { withFileTypes: true }).filter((entry) =>
    entry.isFile(),
  )
  return Object.fromEntries(
    entries.map((entry) => [entry.name, readFileSync(`examples/${name}/${entry.name}`, 'utf8')]),
  )
}

/** A user's project, with the packed package installed in the folder above. A concurrent test passes its own `afterTest`. */
export function project(files: Files = {}, afterTest = onTestFinished, parent = INSTALL_DIR) {
  const preset = parent === INSTALL_DIR ? { 'vitest.config.ts': vitestConfig() } : {}
  const dir = tempFolder({ ...preset, ...files } as Files, parent, afterTest)
  const read = (name: string) => readFileSync(join(dir, name), 'utf8')

  function launch(program: string, args: string[], env: Record<string, string> = {}) {
    const child = spawn(program, args, {
      cwd: dir,
      env: { ...cleanEnv, ...env },
      detached: true,
    })
    // The whole group, since a worker can outlive the program and go on writing to the folder.
    const kill = () => {
      try {
        process.kill(-child.pid!, 'SIGKILL')
      } catch {
        // The group has already gone.
      }
    }
    afterTest(kill)
    const streams = { stdout: '', stderr: '' }
    for (const name of ['stdout', 'stderr'] as const)
      child[name].setEncoding('utf8').on('data', (text) => (streams[name] += text))
    const output = () => stripVTControlCharacters(streams.stdout + streams.stderr)
    const done = new Promise<number | null>((resolve) => child.on('close', resolve)).then(
      (code) => ({
        code,
        ...streams,
        output: output(),
        /** The output with its wrapping undone. */
        prose: output().replace(/\s+/g, ' '),
      }),
    )
    return { done, kill, output, pid: child.pid! }
  }
  const start = (script: string, args: string[], env = {}) =>
    launch(process.execPath, [script, ...args], env)
  const bin = (path: string) => join(INSTALL_DIR, 'node_modules', path)
  const startVitest = (args = NAMED, env = {}) => start(bin('vitest/vitest.mjs'), args, env)

  return {
    dir,
    read,
    start,
    startVitest,
    shell: (line: string) => launch('sh', ['-c', line], { npm_config_prefer_offline: 'true' }).done,
    write: (more: Files) => writeFiles(dir, more),
    exists: (name: string) => existsSync(join(dir, name)),
    vitest: (args = NAMED, env = {}) => startVitest(args, env).done,
    cli: (args: string[], env = {}) => start(bin('.bin/sentrybench'), args, env).done,
    summary: (folder = '.sentrybench'): Summary => JSON.parse(read(`${folder}/summary.json`)),
    episodes: (): Episode[] =>
      read('.sentrybench/episodes.jsonl')
        .split('\n')
        .filter(Boolean)
        .map((line) => JSON.parse(line)),
  }
}

/** Packages under one root. Each gets a worker and a verdict of its own, for one start of Vitest. */
export function monorepo(packages: Record<string, Files>) {
  const files = Object.entries(packages).flatMap(([name, own]) =>
    Object.entries(own).map(([file, content]) => [`packages/${name}/${file}`, content]),
  )
  return project({
    'vitest.config.ts': vitestConfig(`test: { projects: ['packages/*'] }`),
    ...Object.fromEntries(files),
  })
}
