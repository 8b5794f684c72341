/** Runs one command in this process, and gives its exit code. */
export async function runCommand(
  command: { parseAsync: (args: string[], options: { from: 'user' }) => Promise<unknown> },
  args: string[],
) {
  try {
    await command.parseAsync(args, { from: 'user' })
    return process.exitCode ?? 0
  } finally {
    process.exitCode = undefined
  }
}
