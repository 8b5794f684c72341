import { execFileSync } from 'node:child_process'
import {
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  realpathSync,
  writeFileSync,
} from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import type { TestProject } from 'vitest/node'
import { removeInBackground } from '../../support/remove.js'

declare module 'vitest' {
  interface ProvidedContext {
    installDir: string
    vitestMajor: string
  }
}

/** Packs the package and installs it, once, in an empty project whose path has spaces and brackets. */
export default function install(project: TestProject) {
  const vitestMajor = process.env.SENTRYBENCH_E2E_VITEST ?? '4'
  const base = realpathSync(mkdtempSync(join(tmpdir(), 'sentrybench-e2e-')))
  const installDir = join(base, 'my (app) [4]')
  const npm = (cwd: string, ...args: string[]) =>
    execFileSync('npm', [...args, '--loglevel=error'], {
      cwd,
      stdio: ['ignore', 'ignore', 'inherit'],
    })

  npm(project.config.root, 'pack', '--ignore-scripts', '--pack-destination', base)
  const [tarball] = readdirSync(base)
  mkdirSync(installDir)
  const manifest =
    project.name === 'examples'
      ? readFileSync('examples/package.json')
      : '{ "private": true, "type": "module" }'
  writeFileSync(join(installDir, 'package.json'), manifest)
  npm(
    installDir,
    'install',
    '--prefer-offline',
    '--no-audit',
    '--no-fund',
    join(base, tarball),
    `vitest@${vitestMajor}`,
    // No Anthropic SDK, so that its absence can be tested.
    `openai@${process.env.OPENAI_7 ? '7' : '6'}`,
    '@types/node@22',
  )

  project.provide('installDir', installDir)
  project.provide('vitestMajor', vitestMajor)
  return () => removeInBackground(base)
}
