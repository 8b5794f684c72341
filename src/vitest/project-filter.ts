import { parseArgs } from 'node:util'
import { escapeRegExp } from 'es-toolkit'
import { isOurProject, PROJECT_NAME } from '../verdict/index.js'

/** On Vitest 4 a config hook can find `--project` nowhere but on the command line. */
export function filterFromArgv(argv: string[]): string[] {
  const options = { project: { type: 'string', multiple: true, short: 'p' } } as const
  const { values } = parseArgs({ args: argv, options, strict: false })
  return (values.project ?? []).filter((value) => typeof value === 'string')
}

/** A pattern that matches "sentrybench" matches each package's project too. */
function matches(pattern: string, name: string): boolean {
  const source = pattern.split('*').map(escapeRegExp).join('.*')
  const regExp = new RegExp(`^${source}$`, 'i')
  return regExp.test(name) || (isOurProject(name) && regExp.test(PROJECT_NAME))
}

/** Whether `--project` asks for `name`, outright or by a wildcard. */
export function asksFor(filter: readonly string[], name: string): boolean {
  return (
    filter.some((pattern) => !pattern.startsWith('!') && matches(pattern, name)) &&
    !excludes(filter, name)
  )
}

function excludes(filter: readonly string[], name: string): boolean {
  return filter.some((pattern) => pattern.startsWith('!') && matches(pattern.slice(1), name))
}

export function keeps(filter: readonly string[], name: string): boolean {
  const onlyExclusions = filter.every((pattern) => pattern.startsWith('!'))
  return onlyExclusions ? !excludes(filter, name) : asksFor(filter, name)
}

/** The first pattern that asks for a project of ours. */
export function patternForOurs(filter: readonly string[]): string | undefined {
  return filter.find((pattern) => isOurProject(pattern) || asksFor([pattern], PROJECT_NAME))
}
