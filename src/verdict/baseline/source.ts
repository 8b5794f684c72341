import { execFile } from 'node:child_process'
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

/** Throws if git cannot find the ref. Returns a function that reads the baseline there, if it has one. */
async function baselineAt(
  ref: string,
  file: string,
  root: string,
): Promise<() => Baseline | undefined> {
  const verify = ['rev-parse', '--verify', '--end-of-options', `${ref}^{commit}`]
  const { stdout } = await git(root, ...verify).catch((error: Error & { stderr?: Buffer }) => {
    const cause = error.stderr?.toString().trim() || error.message
    throw new InputError(
      `gate.baselineRef: git cannot find ${quote(ref)} (${cause}); fetch it first, as a shallow clone will not have it`,
    )
  })
  const shown = await git(root, 'show', `${stdout.toString().trim()}:./${file}`).catch(
    () => undefined,
  )
  const place = `${ref}:${file}`
  return () => shown && parseBaseline(decodeText(shown.stdout, place), place)
}

async function findReference(gate: Gate, root: string, env: Env): Promise<Reference | undefined> {
  const path = baselinePath(gate, root)
  const file = relative(root, path).replaceAll('\\', '/')
  const ref = env[REF_VARIABLE]?.trim() || gate.baselineRef
  const accepts = validate(
    z.stringbool({ error: 'must be true or false' }),
    env[ACCEPT_VARIABLE]?.trim() || 'false',
    ACCEPT_VARIABLE,
  )

  if (!ref || accepts) {
    const baseline = await readBaseline(path, file)
    if (!baseline && (gate.baseline || ref))
      throw new InputError(`gate.baseline: ${file} does not exist; ${RECORD_IT}`)
    if (!baseline) return undefined
    if (!ref) return { source: file, baseline }
    // A damaged baseline on the ref must not block the change that mends it.
    const replaced = attempt(await baselineAt(ref, file, root))[1] ?? undefined
    return {
      source: file,
      baseline,
      accepted: diffBaselines(replaced, baseline),
      acceptedRules: describeRuleChanges(replaced?.rules, baseline.rules).map(([, line]) => line),
    }
  }
  const baseline = (await baselineAt(ref, file, root))()
  if (!baseline) {
    throw new InputError(
      `gate.baselineRef: ${ref} has no ${file}; ${RECORD_IT}, and run the change that adds it with ${ACCEPT_VARIABLE}=true`,
    )
  }
  const own = await readBaseline(path, file)
  return {
    source: `${ref}:${file}`,
    baseline,
    ignoredEdit:
      !own || diffBaselines(baseline, own).length > 0 || !isEqual(baseline.rules, own.rules),
  }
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
