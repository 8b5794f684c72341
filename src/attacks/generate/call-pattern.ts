import { attempt } from 'es-toolkit'
import { bindArgs } from '../../patterns/bind-args.js'
import { brokenPaths } from '../../patterns/constraints.js'
import type { ArgConstraints } from '../../record/pattern.js'
import type { Tool } from '../../record/tool.js'
import { failAt } from '../../util/errors.js'

/** Whether these constraints match the arguments, and would load from a file with no warning. */
export function canDescribe(constraints: ArgConstraints, args: unknown, tool: Tool): boolean {
  const fail = failAt(tool.name)
  const [error] = attempt(() => bindArgs(constraints, tool, { fail, warn: fail }))
  return !error && brokenPaths(args, constraints).length === 0
}
