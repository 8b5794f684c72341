import { readOptions } from './options.js'
import type { Start } from './reading.js'
import type { Scope } from './scope.js'
import { enterFolder, leaveFolder, UNKNOWN, withParameters, withVariable } from './scope.js'

// The shell's own commands that change its folder or its variables.

function changeFolder(scope: Scope, path = '~'): Scope {
  if (path !== '-') return enterFolder(scope, path)
  const back = leaveFolder(scope)
  return { ...back, earlierFolders: [...back.earlierFolders, scope.folders] }
}

function forget(scope: Scope, names: readonly string[]): Scope {
  const variables = [...scope.variables].filter(([name]) => !names.includes(name))
  return { ...scope, variables: new Map(variables) }
}

/** The scope after a command. It is the same one, unless the command is one of the shell's own. */
export function scopeAfter(program: string, args: string[], { scope, input }: Start): Scope {
  const operands = (): string[] => readOptions(program, args).operands.map(({ text }) => text)
  switch (program) {
    case 'cd':
      return changeFolder(scope, operands()[0])
    case 'pushd':
      return enterFolder(scope, operands()[0]?.replace(/^\+\d+$/, UNKNOWN) ?? UNKNOWN)
    case 'popd':
      return leaveFolder(scope)
    case 'read': {
      const [name, ...others] = operands()
      const isOneWord = name && others.length === 0 && /^\S+$/.test(input.trim())
      return isOneWord ? withVariable(scope, name, input.trim()) : forget(scope, operands())
    }
    case 'set':
      return args[0] === '--' ? withParameters(scope, args.slice(1)) : scope
    case 'shift':
      return withParameters(scope, [UNKNOWN])
    case 'printf':
      return args[0] === '-v' ? forget(scope, args) : scope
    case 'unset':
    case 'mapfile':
    case 'readarray':
    case 'getopts':
      return forget(scope, args)
    default:
      return scope
  }
}
