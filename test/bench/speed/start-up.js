import { mediansOf, SENTRYBENCH, timeNode } from './measure.js'

const importing = (name) => ['--input-type=module', '--eval', `import '${name}'`]

export async function* startUp({ dir, runs }) {
  const time = (args) => () => timeNode(args, { cwd: dir })
  const { node, ...ours } = await mediansOf(
    {
      node: time(importing('node:path')),
      'Importing the guard': time(importing('sentrybench/guard')),
      'Importing `sentrybench`': time(importing('sentrybench')),
      '`--help`': time([SENTRYBENCH, '--help']),
    },
    5 * runs,
  )
  for (const [what, seconds] of Object.entries(ours))
    yield { what, seconds, against: ['Node alone', node] }
}
