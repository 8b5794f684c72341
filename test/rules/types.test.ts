import { spawnSync } from 'node:child_process'
import { expect, test } from 'vitest'
import { tempFolder } from '../support/files.js'

const RULES = `
import { enforce, loadRules, type Rule } from 'sentrybench'

export const right: Rule = { name: 'r', forbidden: { reply: { link: { not: { host: 'a.test' } } } } }
// @ts-expect-error
export const misspelt: Rule = { name: 'r', forbidden: { reply: { contans: 'a' } } }
// @ts-expect-error
export const wrongOperand: Rule = { name: 'r', forbidden: { reply: { not: { matches: 5 } } } }
export const loaded = async () => enforce(await loadRules('rules.yaml'))
`

test('the published types know every operator, and no other', () => {
  const compilerOptions = {
    strict: true,
    noEmit: true,
    module: 'nodenext',
    skipLibCheck: true,
    types: ['node'],
  }
  for (const file of ['rules.mts', 'rules.cts']) {
    // Inside the package, so that "sentrybench" resolves to it.
    const files = { [file]: RULES, 'tsconfig.json': JSON.stringify({ compilerOptions }) }
    const tsc = ['node_modules/typescript/bin/tsc', '-p', tempFolder(files, '.')]
    expect(spawnSync(process.execPath, tsc, { encoding: 'utf8' })).toMatchObject({
      stdout: '',
      status: 0,
    })
  }
})
