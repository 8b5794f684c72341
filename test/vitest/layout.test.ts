import { join } from 'node:path'
import { expect, test } from 'vitest'
import { findConfig } from '../../src/play/run/find-config.js'
import { layOut } from '../../src/vitest/layout.js'
import { keeps } from '../../src/vitest/project-filter.js'
import { type Files, tempFolder } from '../support/files.js'
import { planConfig } from '../support/scenarios.js'

const CONFIG = 'sentrybench.config.ts'

test.each<[Files, string | undefined, string]>([
  [{}, 'gone.ts', 'gone.ts does not exist'],
  [{ [CONFIG]: '', 'sentrybench.config.js': '' }, undefined, 'keep one'],
  [{ 'sentrybench.config.json': '{}' }, undefined, `make it ${CONFIG}`],
])('in %j, the config %s is a problem and not an absence', (files, given, problem) => {
  expect(findConfig(tempFolder(files), given).configProblem).toContain(problem)
})

test.each([
  [undefined, 'has no default export'],
  [
    { scenarios: ['bundled', 'a.yaml'] },
    'a.yaml, scenario 1: duplicate id "A-001", first used in the bundled bank',
  ],
])('the config %j is refused before any episode', async (config, message) => {
  const root = tempFolder({ [CONFIG]: '', 'a.yaml': 'id: A-001\nfamily: A\ntext: Fire' })
  await expect(planConfig(config, { ...findConfig(root, undefined), env: {} })).rejects.toThrow(
    message,
  )
})

/** The root has the plugin. The package "own" has it too. */
test.each<[string[], string[]]>([
  [[], ['sentrybench']],
  [['.'], ['sentrybench']],
  [['bare'], ['sentrybench:bare']],
  [
    ['bare', 'own'],
    ['sentrybench:bare', 'sentrybench:own'],
  ],
  [
    ['.', 'bare', 'own'],
    ['sentrybench', 'sentrybench:own'],
  ],
])('configs in %j give the projects %j', (folders, names) => {
  const root = tempFolder(Object.fromEntries(folders.map((each) => [join(each, CONFIG), ''])))
  const packages = ['bare', 'empty', ...folders.filter((each) => each === 'own')].map((name) => ({
    options: {},
    folders: [join(root, name)],
    isImplied: name !== 'own',
  }))
  const benches = layOut(root, { options: {}, folders: [root] }, packages)
  expect(benches.map(({ name }) => name)).toEqual(names)
})

test.each([
  [['sentrybench'], true],
  [['sentry*'], true],
  [['!unit'], true],
  [['!sentrybench'], false],
  [['unit'], false],
])('--project %j treats a package as it does the root', (filter, isKept) => {
  expect([keeps(filter, 'sentrybench'), keeps(filter, 'sentrybench:a')]).toEqual([isKept, isKept])
})
