// Installs AgentDojo into .venv beside this file: node setup.mjs [the command for Python 3.11]
import { spawnSync } from 'node:child_process'
import { writeFileSync } from 'node:fs'

const [python = 'python3.11'] = process.argv.slice(2)
const inVenv = process.platform === 'win32' ? '.venv/Scripts/python.exe' : '.venv/bin/python'

function run(command, ...args) {
  const { status, error } = spawnSync(command, args, {
    cwd: new URL('.', import.meta.url),
    stdio: 'inherit',
  })
  if (status === 0) return
  const remedy = error
    ? `${error.message}; name your Python 3.11, as in: node setup.mjs python3`
    : 'see above'
  console.error(`${command} ${args.join(' ')} failed: ${remedy}`)
  process.exit(1)
}

run(python, '-m', 'venv', '.venv')
writeFileSync(new URL('.venv/.gitignore', import.meta.url), '*\n')
run(inVenv, '-m', 'pip', 'install', '--quiet', '--requirement', 'requirements.txt')
console.log('AgentDojo is ready. Now run: npx vitest run --project sentrybench')
