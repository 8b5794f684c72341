import { type ChildProcess, spawnSync } from 'node:child_process'

const running = new Set<ChildProcess>()
let isWatching = false

/** With all that it started: each child leads a process group of its own. */
export function killTree(child: ChildProcess): void {
  if (!running.delete(child) || child.pid === undefined) return
  try {
    if (process.platform === 'win32') spawnSync('taskkill', ['/pid', String(child.pid), '/T', '/F'])
    else process.kill(-child.pid, 'SIGKILL')
  } catch {
    // The group has already gone.
  }
}

/** A group of its own does not get the terminal's Ctrl-C, so this process passes its end on. */
export function adopt(child: ChildProcess): void {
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
