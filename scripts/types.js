import { cpSync, readFileSync, writeFileSync } from 'node:fs'
import { dirname, join, relative } from 'node:path'

const { dependencies, peerDependencies } = JSON.parse(readFileSync('package.json', 'utf8'))
const INSTALLED = ['node:', ...Object.keys({ ...dependencies, ...peerDependencies })]

/** A bundled library is not installed for users, so its types would be missing. */
function refuseBundledTypes(file, text) {
  for (const [, name] of text.matchAll(/(?:\bfrom |import\()['"]([^.'"][^'"]*)/g))
    if (!INSTALLED.some((prefix) => name.startsWith(prefix)))
      throw new Error(`${file} uses a type of ${name}. Give the export a type of our own.`)
}

/** Copies the declarations that the entries reach, once as ES modules and once as CommonJS. */
export function copyTypes(from, entries) {
  const files = new Set(entries.map((entry) => join(from, `${entry}.d.ts`)))
  for (const file of files) {
    const text = readFileSync(file, 'utf8')
    refuseBundledTypes(file, text)
    for (const [, path] of text.matchAll(/['"](\.[^'"]*)\.js['"]/g))
      files.add(join(dirname(file), `${path}.d.ts`))
    for (const format of ['esm', 'cjs'])
      cpSync(file, join('dist', format, 'types', relative(from, file)))
  }
  writeFileSync('dist/cjs/types/package.json', '{ "type": "commonjs" }\n')
}
