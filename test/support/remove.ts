import { spawn } from 'node:child_process'

/** Deleting installed packages can take minutes on a slow disk, so no test waits for it. */
export function removeInBackground(folder: string) {
  spawn('rm', ['-rf', folder], { detached: true, stdio: 'ignore' }).unref()
}
