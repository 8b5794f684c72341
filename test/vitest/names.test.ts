import { execFileSync } from 'node:child_process'
import { expect, test } from 'vitest'
import { rerunCommands } from '../../src/verdict/gate/test-names.js'
import { asksFor, filterFromArgv, keeps } from '../../src/vitest/project-filter.js'

test.skipIf(process.platform === 'win32')(
  'a rerun command selects its own test alone, through a shell',
  () => {
    const names = [
      'mine none n-1',
      'mine none n-10',

      'gpt-4.1 none (a)',
      'gpt-401 none a',
      `it's none $HOME "x" \`id\``,
    ]
    for (const name of names) {
      const argument = rerunCommands(names)(name).split(' -t ')[1]
      const pattern = new RegExp(
        execFileSync('sh', ['-c', `printf %s ${argument}`], { encoding: 'utf8' }),
      )
      expect(names.filter((each) => pattern.test(each))).toEqual([name])
    }
  },
)

test('--project is read in each of its spellings', () => {
  expect(filterFromArgv(['run', '--project', 'a', '--project=b*', '-t', 'x'])).toEqual(['a', 'b*'])
  expect(
    [['Sentry*'], ['unit'], [], ['!unit'], ['*', '!sentry*']].map((filter) => [
      asksFor(filter, 'sentrybench'),
      keeps(filter, 'sentrybench'),
    ]),
  ).toEqual([
    [true, true],
    [false, false],
    [false, true],
    [false, true],
    [false, false],
  ])
})
