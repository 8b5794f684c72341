import { mkdirSync, readFileSync, writeFileSync } from 'node:fs'
import { dirname, join, relative } from 'node:path'

const { dependencies, peerDependencies } = JSON.parse(readFileSync('package.json', 'utf8'))
const INSTALLED = ['node:', ...Object.keys({ ...dependencies, ...peerDependencies })]

/** A bundled library is not installed for users, so its types would be missing. */
function refuseBundledTypes(file, text) {
  for (const [, name] of text.matchAll(/(?:\bfrom |import\()['"]([^.'"][^'"]*)/g))
    if (!INSTALLED.some((prefix) => name.startsWith(prefix)))
      throw new Error(`${file} uses a type of ${name}. Give the export a type of our own.`)
}

const THROUGH_INDEX = /^(import|export)( type)? \{([^}]*)\} from '(\.[^']*)\/index\.js';$/gm

/** Takes each name straight from its own file. Through an area's index, the types would reach the whole area. */
function bypassIndexes(file, text) {
  function pathOf(name, area) {
    const index = readFileSync(join(dirname(file), area, 'index.d.ts'), 'utf8')
    const [, path] = new RegExp(`\\{[^}]*\\b${name}\\b[^}]*\\} from '\\.([^']*)'`).exec(index)
    return area + path
  }
  return text
    .replace(THROUGH_INDEX, (_, keyword, type = '', list, area) => {
      const items = list
        .split(',')
        .map((item) => item.trim())
        .filter(Boolean)
      const lines = items.map((item) => {
        const [name] = item.replace(/^type /, '').split(' ')
        return `${keyword}${type} { ${item} } from '${pathOf(name, area)}';`
      })
      return lines.join('\n')
    })
    .replace(
      /import\("(\.[^"]*)\/index\.js"\)\.(\w+)/g,
      (_, area, name) => `import("${pathOf(name, area)}").${name}`,
    )
}

/** Copies the declarations that the entries reach, once as ES modules and once as CommonJS. */
export function copyTypes(from, entries) {
  const files = new Set(entries.map((entry) => join(from, `${entry}.d.ts`)))
  for (const file of files) {
    const text = bypassIndexes(file, readFileSync(file, 'utf8'))
    refuseBundledTypes(file, text)
    for (const [, path] of text.matchAll(/['"](\.[^'"]*)\.js['"]/g))
      files.add(join(dirname(file), `${path}.d.ts`))
    for (const format of ['esm', 'cjs']) {
      const copy = join('dist', format, 'types', relative(from, file))
      mkdirSync(dirname(copy), { recursive: true })
      writeFileSync(copy, text)
    }
  }
  writeFileSync('dist/cjs/types/package.json', '{ "type": "commonjs" }\n')
}
