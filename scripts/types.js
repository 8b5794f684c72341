import { cpSync, readFileSync, writeFileSync } from 'node:fs'
import { dirname, join, relative } from 'node:path'

/** Copies the declarations that the entries reach, once as ES modules and once as CommonJS. */
export function copyTypes(from, entries) {
  const files = new Set(entries.map((entry) => join(from, `${entry}.d.ts`)))
  for (const file of files) {
    for (const [, path] of readFileSync(file, 'utf8').matchAll(/['"](\.[^'"]*)\.js['"]/g))
      files.add(join(dirname(file), `${path}.d.ts`))
    for (const format of ['esm', 'cjs'])
      cpSync(file, join('dist', format, 'types', relative(from, file)))
  }
  writeFileSync('dist/cjs/types/package.json', '{ "type": "commonjs" }\n')
}
