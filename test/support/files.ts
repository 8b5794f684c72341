import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { dirname, join } from 'node:path'
import { onTestFinished } from 'vitest'

export type Files = Record<string, string | Buffer>

export function writeFiles(folder: string, files: Files) {
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true })
    writeFileSync(join(folder, name), content)
  }
}

/** A folder holding `files`, removed when the test ends. */
export function tempFolder(files: Files = {}, parent = tmpdir(), afterTest = onTestFinished) {
  const folder = mkdtempSync(join(parent, 'case-'))
  afterTest(() => rmSync(folder, { recursive: true, force: true }))
  writeFiles(folder, files)
  return folder
}
