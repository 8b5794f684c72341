import { mkdtemp, readFile, rm } from 'node:fs/promises'
import { tmpdir } from 'node:os'
import { basename, join } from 'node:path'
import {
  InputError,
  LIMITS,
  megabytes,
  messageOf,
  refuseExisting,
  writeNew,
} from '../core/index.js'
import { formatOf, readScenarioFile, writeScenarioFile } from '../play/index.js'
import type { ScenarioInput } from '../rules/index.js'

/** Asked before a run, so that no request is paid for in vain. */
export function checkNewFile(out: string): void {
  formatOf(out)
  refuseExisting(out)
}

/** The scenarios would make a file that is past the limits of its format. */
export class WouldNotLoad extends InputError {
  constructor(cause: string) {
    super(
      `nothing was written, because it would not load; end --out in .jsonl, which holds most, or give the tools shorter results (${cause})`,
    )
  }
}

/** Refuses what is surely too large before any time is spent on writing it out. */
function checkSize(out: string, scenarios: ScenarioInput[]): void {
  const limit = formatOf(out) === 'yaml' ? LIMITS.yamlFileBytes : LIMITS.scenarioFileBytes
  let size = 0
  for (const scenario of scenarios) {
    size += JSON.stringify(scenario).length
    if (size > limit) throw new WouldNotLoad(`${out}: is larger than ${megabytes(limit)}`)
  }
}

/** Writes a file that is known to load, whole, and only if there is still none of that name. */
export async function writeNewFile(
  out: string,
  scenarios: ScenarioInput[],
  about: string,
): Promise<void> {
  checkSize(out, scenarios)
  const folder = await mkdtemp(join(tmpdir(), 'sentrybench-'))
  const draft = join(folder, basename(out))
  try {
    await writeScenarioFile(draft, scenarios, about)
    await readScenarioFile(draft, out).catch((error: unknown) => {
      throw new WouldNotLoad(messageOf(error))
    })
    writeNew(out, await readFile(draft))
  } finally {
    await rm(folder, { recursive: true, force: true })
  }
}
