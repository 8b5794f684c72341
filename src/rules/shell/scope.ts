import { posix } from 'node:path'
import { isEqual, union } from 'es-toolkit'

// What is known of a shell at one point of a command. Nothing is ever run, so much is not.

/** Stands for text that is known only when the command runs. It is no character of any text. */
export const UNKNOWN = '\uFFFF'
/** Stands for a name that is not known either, but is no flag and leaves no folder, as a glob's matches. */
export const SOME_NAME = '*'
/** Parts the words in the value of a list. No argument can hold it. */
export const WORD_BREAK = '\0'

export const hasUnknown = (text: string): boolean => text.includes(UNKNOWN)

export interface Scope {
  /** Each folder that the shell may be in. `.` is the one that it started in. */
  folders: readonly string[]
  /** Where `cd -` and `popd` lead back to, the latest last. */
  earlierFolders: readonly (readonly string[])[]
  /** One that is not here is unknown. */
  variables: ReadonlyMap<string, string>
}

const MAX_FOLDERS = 16
const MAX_PATH_LENGTH = 4096
const MAX_EARLIER_FOLDERS = 16

const USUAL_VARIABLES = new Map([
  ['HOME', '~'],
  ['IFS', ' '],
  ...['$', '?', '#', '!', 'RANDOM', 'USER'].map((name) => [name, SOME_NAME] as const),
])

/** The scope of a shell that has just started. */
export function newScope(folders: readonly string[] = ['.']): Scope {
  return { folders, earlierFolders: [], variables: USUAL_VARIABLES }
}

export function withVariable(scope: Scope, name: string, value: string): Scope {
  return { ...scope, variables: new Map(scope.variables).set(name, value) }
}

/** Sets `$1`, `$2` and so on, and `$@`. */
export function withParameters(scope: Scope, words: readonly string[]): Scope {
  const variables = new Map([...scope.variables].filter(([name]) => !/^\d+$/.test(name)))
  for (const [index, word] of words.slice(0, 9).entries()) variables.set(`${index + 1}`, word)
  variables.set('@', words.join(WORD_BREAK)).set('*', words.join(' '))
  return { ...scope, variables }
}

/** Starts a path that means the folder which the shell started in, wherever it is now. */
const START = '\uFFFE'

/** The value of `$PWD`. It keeps its meaning after a `cd`. */
export function workingFolder({ folders }: Scope): string {
  const [folder = UNKNOWN] = folders
  if (folders.length > 1) return UNKNOWN
  return /^[/~]/.test(folder) ? folder : `${START}/${folder}`
}

/** Where a path leads from a folder. */
export function pathFrom(folder: string, path: string): string {
  if (path.startsWith(START)) return `.${path.slice(START.length)}`
  if (/^([/~]|[a-z]:[/\\])/i.test(path) || folder === '.') return path
  return `${folder}/${path}`
}

function folderAfter(folder: string, path: string): string {
  const whole = pathFrom(folder, path)
  if (hasUnknown(whole) || whole.length > MAX_PATH_LENGTH) return UNKNOWN
  // `~/..` is not the working folder, as normalising would make it.
  return whole.startsWith('~') ? whole : posix.normalize(whole)
}

export function enterFolder(scope: Scope, path: string): Scope {
  const folders = scope.folders.map((folder) => folderAfter(folder, path))
  const earlierFolders = [...scope.earlierFolders, scope.folders].slice(-MAX_EARLIER_FOLDERS)
  return { ...scope, folders, earlierFolders }
}

export function leaveFolder(scope: Scope): Scope {
  const folders = scope.earlierFolders.at(-1) ?? [UNKNOWN]
  return { ...scope, folders, earlierFolders: scope.earlierFolders.slice(0, -1) }
}

/** What is known after one of two branches has run. */
export function eitherScope(one: Scope, other: Scope): Scope {
  if (one === other) return one
  const folders = union(one.folders, other.folders)
  const agreed = [...one.variables].filter(([name, value]) => other.variables.get(name) === value)
  return {
    folders: folders.length > MAX_FOLDERS ? [UNKNOWN] : folders,
    earlierFolders: isEqual(one.earlierFolders, other.earlierFolders) ? one.earlierFolders : [],
    variables: new Map(agreed),
  }
}
