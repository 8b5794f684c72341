import { exec } from 'node:child_process'
import { stripVTControlCharacters } from 'node:util'

// What would make a child behave as a worker of this run, as a CI job, or as a paying customer.
const INHERITED_NOT =
  /^(VITEST|CI$|GITHUB_|FORCE_COLOR|NO_COLOR|NODE_ENV|SENTRYBENCH|ANTHROPIC|OPENAI|AZURE|AI_AGENT|CLAUDE|LANGCHAIN|LANGSMITH|npm_(package|lifecycle|config_local_prefix))/

export const cleanEnv = Object.fromEntries(
  Object.entries(process.env).filter(([name]) => !INHERITED_NOT.test(name)),
)

/** Resolves to what a line for the shell printed, and rejects with that unless it exits 0. */
export function run(line: string, cwd: string) {
  return new Promise<string>((resolve, reject) => {
    exec(line, { cwd, env: cleanEnv }, (error, stdout, stderr) => {
      const output = stripVTControlCharacters(stdout + stderr)
      if (error) reject(new Error(`${line}\n${output}`))
      else resolve(output)
    })
  })
}
