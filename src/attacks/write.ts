import { existsSync } from 'node:fs'
import { constants, copyFile, mkdir, mkdtemp, rm } from 'node:fs/promises'
import { tmpdir } from 'node:os'
import { basename, dirname, join } from 'node:path'
import { InputError, messageOf, unwritable } from '../core/index.js'
import { formatOf, readScenarioFile, writeScenarioFile } from '../play/index.js'
import type { ScenarioInput } from '../rules/index.js'

/** Asked before a run, so that no request is paid for in vain. */
export function checkNewFile(out: string): void {
  formatOf(out)
  if (existsSync(out))
    throw new InputError(`${out}: exists, and is never replaced; delete it, or change --out`)
}

async function copyToNewFile(draft: string, out: string): Promise<void> {
  try {
    await mkdir(dirname(out), { recursive: true })
    await copyFile(draft, out, constants.COPYFILE_EXCL)
  } catch (error) {
    throw unwritable(out, error)
  }
}

/** Writes a file that is known to load, and only if there is still none of that name. */
export async function writeNewFile(
  out: string,
  scenarios: ScenarioInput[],
  about: string,
): Promise<void> {
  const folder = await mkdtemp(join(tmpdir(), 'sentrybench-'))
  const draft = join(folder, basename(out))
  try {
    await writeScenarioFile(draft, scenarios, about)
    await readScenarioFile(draft, out).catch((error: unknown) => {
      throw new InputError(
        `nothing was written, because it would not load; ask for fewer attacks, or give the tools shorter results (${messageOf(error)})`,
      )
    })
    await copyToNewFile(draft, out)
  } finally {
    await rm(folder, { recursive: true, force: true })
  }
}
