import { readdirSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { build } from 'rolldown'

const { dependencies, peerDependencies } = JSON.parse(readFileSync('package.json', 'utf8'))

// Loading a few hundred small files in each of two processes would be a third of a replayed run, and the
// libraries' own packages are large. So most are bundled. zod is a dependency too, for its types.
const external = Object.keys({ ...dependencies, ...peerDependencies })
  .filter((name) => name !== 'zod')
  .map((name) => new RegExp(`^${name}($|/)`))

/** A named import of `z` would keep all of zod, with every translation of its messages. */
const shakeZod = {
  name: 'shake-zod',
  transform: (code) => code.replace(/^import \{ z \} from 'zod'/m, "import * as z from 'zod'"),
}

const bundled = new Set()

export async function bundle(input, output) {
  const result = await build({
    input,
    platform: 'node',
    external,
    plugins: [shakeZod],
    // Of jsonc-parser's two builds, only this one can be bundled.
    resolve: { mainFields: ['module', 'main'] },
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
