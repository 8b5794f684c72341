import { stat } from 'node:fs/promises'
import { resolve } from 'node:path'

/** The files that a path, a folder or a glob names, sorted. In a folder, it takes those with these `endings`. */
export async function findFiles(source: string, root: string, endings: string): Promise<string[]> {
  // A path that exists is never a pattern, whatever brackets its name holds.
  const path = resolve(root, source)
  const entry = await stat(path).catch(() => undefined)
  if (entry && !entry.isDirectory()) return [path]
  const { glob } = await import('tinyglobby')
  const cwd = entry ? path : root
  const files = await glob(entry ? `**/*.{${endings}}` : source, {
    cwd,
    ignore: '**/node_modules/**',
    expandDirectories: false,
    caseSensitiveMatch: !entry,
  })
  return files.sort().map((file) => resolve(cwd, file))
}
