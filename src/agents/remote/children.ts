import {
  type ChildProcess,
  type ChildProcessWithoutNullStreams,
  type SpawnOptionsWithoutStdio,
  spawn,
  spawnSync,
} from 'node:child_process'
import type { Socket } from 'node:net'

// Each line of its stdin lists the commands that are running. Plain CommonJS in a string, so that no
// bundler has to find a second file.
const CLEANER = `
let running = []
require('node:readline').createInterface({ input: process.stdin })
  .on('line', (line) => { running = JSON.parse(line) })
  .on('close', () => {
    for (const pid of running) try {
      if (process.platform !== 'win32') process.kill(-pid, 'SIGKILL')
      else require('node:child_process').spawnSync('taskkill', ['/pid', String(pid), '/T', '/F'])
    } catch {}
  })`

const running = new Set<number>()
let cleaner: Socket | undefined

/**
 * No handler runs after SIGKILL, and a worker thread gets no signal at all. So a second process kills
 * the commands when its stdin closes, which happens however this one ends.
 */
function startCleaner(): Socket {
  const child = spawn(process.execPath, ['-e', CLEANER], {
    detached: true,
    stdio: ['pipe', 'ignore', 'ignore'],
    // NODE_OPTIONS could load the user's code into it.
    env: {},
    windowsHide: true,
  })
  const forget = (): void => {
    cleaner = undefined
  }
  child.on('error', forget).unref()
  return (child.stdin as Socket).on('error', forget).unref()
}

function tellCleaner(): void {
  cleaner ??= startCleaner()
  cleaner.write(`${JSON.stringify([...running])}\n`)
}

/** Kills a child and all that it started. Each child leads a process group of its own. */
export function killTree({ pid }: ChildProcess): void {
  if (pid === undefined || !running.delete(pid)) return
  try {
    if (process.platform === 'win32') spawnSync('taskkill', ['/pid', String(pid), '/T', '/F'])
    else process.kill(-pid, 'SIGKILL')
  } catch {
    // The group has already gone.
  }
  tellCleaner()
}

/** Starts a child that is killed when this process ends. Its own process group does not get Ctrl-C. */
export function spawnTree(
  program: string,
  args: readonly string[],
  options: SpawnOptionsWithoutStdio,
): ChildProcessWithoutNullStreams {
  // The cleaner is slow to start, and the child must not run unwatched meanwhile.
  cleaner ??= startCleaner()
  const child = spawn(program, args, { ...options, detached: process.platform !== 'win32' })
  if (child.pid !== undefined) running.add(child.pid)
  tellCleaner()
  return child
}
