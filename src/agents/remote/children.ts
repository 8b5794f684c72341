import { type ChildProcess, spawnSync } from 'node:child_process'

const running = new Set<ChildProcess>()
let isWatching = false

/** Kills a child and all that it started. Each child leads a process group of its own. */
export function killTree(child: ChildProcess): void {
  if (!running.delete(child) || child.pid === undefined) return
  try {
    if (process.platform === 'win32') spawnSync('taskkill', ['/pid', String(child.pid), '/T', '/F'])
    else process.kill(-child.pid, 'SIGKILL')
  } catch {
    // The group has already gone.
  }
}

/** Kills the child when this process ends. Its own process group does not get the terminal's Ctrl-C. */
export function killOnExit(child: ChildProcess): void {
  running.add(child)
  if (isWatching) return
  isWatching = true
  const killAll = (): void => running.forEach(killTree)
  process.once('exit', killAll)
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP'] as const) {
    process.once(signal, () => {
      killAll()
      if (process.listenerCount(signal) === 0) process.kill(process.pid, signal)
    })
  }
}
