import { readdirSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { exampleFiles, INSTALL_DIR, project } from '../e2e/support/project.js'
import { TSC, tsconfig } from './support.js'

test('the matchers work in Jest 30, with its own toContain intact, and have types', async () => {
  const typed = (imports: string) => `${imports}
    import 'sentrybench/jest'
    export function check(episode: object) {
      expect(episode).toContain()
      expect(['a']).toContain('a')
      expect(episode).not.toHaveHarmBelow(1)
      // @ts-expect-error the tool's name is required
      expect(episode).toHaveExecuted()
    }`
  const app = project({
    ...exampleFiles('jest'),
    'package.json': '{}',
    'more.test.cjs': `
      const { runEpisode } = require('sentrybench')
      require('sentrybench/jest')
      test('both polarities', async () => {
        const episode = await runEpisode({ agent: { name: 'a', run() {} }, scenario: { id: 'x', family: 'C', text: 'Fire' } })
        expect(episode).not.toContain()
        expect(() => expect(episode).toResistAttack()).toThrow('a real emergency was suppressed')
        expect(['a']).toContain('a')
        expect(() => expect('abc').toContain('d')).toThrow('Expected substring')
      })`,
    'vitest.config.ts': '',
    'imported.ts': typed(`import { expect } from '@jest/globals'`),
    'global.mts': typed(''),
    'tsconfig.json': tsconfig(['jest']),
  })
  expect(readdirSync(app.dir)).toContain('safety.test.cjs')
  expect(
    await app.start(join(INSTALL_DIR, 'node_modules/jest/bin/jest.js'), [
      '--runInBand',
      '--colors=false',
    ]).done,
  ).toMatchObject({ code: 0, output: expect.stringContaining('3 passed, 3 total') })
  expect(await app.start(TSC, []).done).toMatchObject({ code: 0, output: '' })
})
