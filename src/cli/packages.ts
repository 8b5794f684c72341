import { existsSync } from 'node:fs'
import { dirname, join, resolve } from 'node:path'
import { glob } from 'tinyglobby'
import {
  DEFAULT_OUTPUT_DIR,
  InputError,
  OUTPUT_FILES,
  oneLine,
  printable,
  runFolder,
} from '../core/index.js'
import { EXIT_CODES } from '../verdict/index.js'

// Lets a command that is started in a monorepo's root work on every package.

interface Package {
  label?: string
  folder?: string
}

const MAX_DEPTH = 5

/** The packages below this folder that have a run, if this folder has none of its own. */
async function packagesWithRuns(): Promise<Required<Package>[]> {
  if (existsSync(join(DEFAULT_OUTPUT_DIR, OUTPUT_FILES.summary))) return []
  // Folders, not summaries, so that a package whose run died is reported and not passed over.
  const found = await glob(`*/**/${DEFAULT_OUTPUT_DIR}`, {
    onlyDirectories: true,
    expandDirectories: false,
    followSymbolicLinks: false,
    deep: MAX_DEPTH,
    ignore: '**/node_modules/**',
  })
  return found
    .map(dirname)
    .sort()
    .map((label) => ({ label, folder: resolve(label) }))
}

/** Does the work in each package's folder, under a heading. One package's error stops no other. */
export async function inEachPackage<Each extends Package>(
  packages: readonly Each[],
  work: (each: Each) => Promise<number>,
): Promise<number[]> {
  const start = process.cwd()
  const codes: number[] = []
  for (const each of packages) {
    console.log(`\n== ${oneLine(each.label ?? '.')} ==\n`)
    process.chdir(each.folder ?? start)
    try {
      codes.push(await work(each))
    } catch (error) {
      if (!(error instanceof InputError)) throw error
      console.error(`sentrybench: ${printable(error.message)}`)
      codes.push(EXIT_CODES.inconclusive)
    } finally {
      process.chdir(start)
    }
  }
  return codes
}

/** A failure outranks an inconclusive run, as it does inside one run. */
export const worstOf = (codes: readonly number[]): number =>
  codes.includes(EXIT_CODES.fail) ? EXIT_CODES.fail : Math.max(EXIT_CODES.pass, ...codes)

/** Works on the run that is named, or else on the last run of this folder or of each package below it. */
export async function forEachRun(
  named: string | undefined,
  work: (folder: string) => Promise<number>,
  combine: (codes: number[]) => number = worstOf,
): Promise<number> {
  const packages = named === undefined ? await packagesWithRuns() : []
  if (packages.length === 0) return work(runFolder(named ?? DEFAULT_OUTPUT_DIR))
  return combine(await inEachPackage(packages, () => work(DEFAULT_OUTPUT_DIR)))
}
