import { execFile } from 'node:child_process'
import { existsSync } from 'node:fs'
import { relative, resolve } from 'node:path'
import { promisify } from 'node:util'
import { attempt, isEqual } from 'es-toolkit'
import { z } from 'zod'
import {
  type Baseline,
  baselineSchema,
  DEFAULT_BASELINE,
  decodeText,
  type Env,
  InputError,
  isOutdated,
  parseBaseline,
  quote,
  readBaseline,
  validate,
} from '../../core/index.js'
import type { Gate } from '../gate/settings.js'
import { changeSchema, describeRuleChanges, diffBaselines } from './diff.js'

export const ACCEPT_VARIABLE = 'SENTRYBENCH_ACCEPT'
const REF_VARIABLE = 'SENTRYBENCH_BASELINE_REF'
const RECORD_IT = 'record one with "npx sentrybench baseline"'

export const referenceSchema = z.object({
  /** Where it was read: a path, or `ref:path`. */
  source: z.string(),
  baseline: baselineSchema,
  /** The checkout's own file differs from this one, and was not used. */
  ignoredEdit: z.boolean().optional(),
  /** What the override let through: the checkout's baseline against the ref's. */
  accepted: z.array(changeSchema).optional(),
  acceptedRules: z.array(z.string()).optional(),
})

/** The baseline that a run is judged against. */
export type Reference = z.output<typeof referenceSchema>

export function baselinePath({ baseline }: Gate, root: string): string {
  return resolve(root, baseline ?? DEFAULT_BASELINE)
}

function git(root: string, ...args: string[]): Promise<{ stdout: Buffer }> {
  return promisify(execFile)('git', args, { cwd: root, encoding: 'buffer', maxBuffer: 2 ** 28 })
}

/** Where the baseline is in the checkout. `file` is relative to `root`, as git and messages name it. */
interface Location {
  root: string
  path: string
  file: string
}

async function commitOf(ref: string, root: string): Promise<string> {
  try {
    const { stdout } = await git(
      root,
      'rev-parse',
      '--verify',
      '--end-of-options',
      `${ref}^{commit}`,
    )
    return stdout.toString().trim()
  } catch (error) {
    const { stderr, message } = error as Error & { stderr?: Buffer }
    const cause = stderr?.toString().trim() || message
    throw new InputError(
      `gate.baselineRef: git cannot find ${quote(ref)} (${cause}); fetch it first, as a shallow clone will not have it`,
    )
  }
}

/** The file as it is at this ref, if it is there. Throws if git cannot find the ref. */
async function bytesAt(ref: string, { root, file }: Location): Promise<Buffer | undefined> {
  const commit = await commitOf(ref, root)
  const shown = await git(root, 'show', `${commit}:./${file}`).catch(() => undefined)
  return shown?.stdout
}

const parseBytes = (bytes: Buffer, place: string): Baseline =>
  parseBaseline(decodeText(bytes, place), place)

async function fromCheckout({ path, file }: Location): Promise<Reference> {
  const baseline = await readBaseline(path, file)
  if (!baseline) throw new InputError(`gate.baseline: ${file} does not exist; ${RECORD_IT}`)
  return { source: file, baseline }
}

/** The ref's baseline, so that a pull request cannot pass by editing its own. */
async function fromRef(ref: string, location: Location): Promise<Reference> {
  const { path, file } = location
  const source = `${ref}:${file}`
  const bytes = await bytesAt(ref, location)
  if (!bytes) {
    throw new InputError(
      `gate.baselineRef: ${ref} has no ${file}; ${RECORD_IT}, and run the change that adds it with ${ACCEPT_VARIABLE}=true`,
    )
  }
  const baseline = parseBytes(bytes, source)
  const own = await readBaseline(path, file)
  const isSame =
    own && diffBaselines(baseline, own).length === 0 && isEqual(baseline.rules, own.rules)
  return { source, baseline, ignoredEdit: !isSame }
}

/** The checkout's baseline, with all that it changes from the ref's. */
async function overridingRef(ref: string, location: Location): Promise<Reference> {
  const { source, baseline } = await fromCheckout(location)
  const bytes = await bytesAt(ref, location)
  // A damaged baseline on the ref must not block the change that mends it.
  const [, replaced] = attempt(() => bytes && parseBytes(bytes, ref))
  return {
    source,
    baseline,
    accepted: diffBaselines(replaced ?? undefined, baseline),
    acceptedRules: describeRuleChanges(replaced?.rules, baseline.rules).map(([, line]) => line),
  }
}

async function findReference(gate: Gate, root: string, env: Env): Promise<Reference | undefined> {
  const path = baselinePath(gate, root)
  const location = { root, path, file: relative(root, path).replaceAll('\\', '/') }
  const ref = env[REF_VARIABLE]?.trim() || gate.baselineRef
  const accepts = validate(
    z.stringbool({ error: 'must be true or false' }),
    env[ACCEPT_VARIABLE]?.trim() || 'false',
    ACCEPT_VARIABLE,
  )
  if (ref) return accepts ? overridingRef(ref, location) : fromRef(ref, location)
  return gate.baseline || existsSync(path) ? fromCheckout(location) : undefined
}

/** The baseline to judge by. One that cannot judge this run stops it before anything is spent. */
export async function loadReference(
  gate: Gate,
  root: string,
  env: Env,
): Promise<Reference | undefined> {
  const reference = await findReference(gate, root, env)
  if (!reference || !isOutdated(reference.baseline)) return reference
  const onRef =
    'ignoredEdit' in reference ? `, and run that change with ${ACCEPT_VARIABLE}=true` : ''
  throw new InputError(
    `${reference.source} was recorded on another version of the scenarios and prompts, so it cannot judge this run; run "npx sentrybench baseline"${onRef}`,
  )
}
