import { readdirSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { build } from 'rolldown'

const { dependencies, peerDependencies } = JSON.parse(readFileSync('package.json', 'utf8'))

// A dependency is not bundled, so that `npm audit` sees the code that runs. Small helpers are.
// So is zod, whose files take as long to load as Node takes to start. It is installed for its types.
const external = Object.keys({ ...dependencies, ...peerDependencies })
  .filter((name) => name !== 'zod')
  .map((name) => new RegExp(`^${name}($|/)`))

const bundled = new Set()

export async function bundle(input, output) {
  const result = await build({
    input,
    platform: 'node',
    external: [...external, '#on-demand'],
    // Of jsonc-parser's two builds, only this one can be bundled.
    resolve: { mainFields: ['module', 'main'] },
    // No module of ours acts as it is imported, so an entry loads only what it uses of an area.
    treeshake: { moduleSideEffects: (id) => (/node_modules/.test(id) ? undefined : false) },
    output: { comments: { jsdoc: false }, ...output },
  })
  for (const id of result.output.flatMap(({ moduleIds = [] }) => moduleIds)) {
    const [folder] = /.*node_modules[\\/](@[^\\/]+[\\/])?[^\\/]+/.exec(id) ?? []
    if (folder) bundled.add(folder)
  }
}

function noticeOf(folder) {
  const { name, version } = JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8'))
  const file = readdirSync(folder).find((each) => /^licen[cs]e/i.test(each))
  // seedrandom keeps its licence at the end of its README.
  const text = file
    ? readFileSync(join(folder, file), 'utf8')
    : /^Copyright[^]*/m.exec(readFileSync(join(folder, 'README.md'), 'utf8'))[0]
  return `## ${name} ${version}\n\n${text.trim()}\n`
}

export function writeLicences(path) {
  const notices = [...bundled].map(noticeOf).sort((left, right) => left.localeCompare(right))
  writeFileSync(path, `# Code that this package bundles\n\n${notices.join('\n')}`)
}
