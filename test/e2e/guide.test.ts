import { readFileSync } from 'node:fs'
import { dirname } from 'node:path'
import { expect, test } from 'vitest'
import { INSTALL_DIR, project } from './support/project.js'

const POLICY = 'shop/policy.yaml'

test('part 1 of the guide works word for word', { timeout: 300_000 }, async () => {
  // Beside the tarball, which the page finds at "../".
  const app = project({ 'package.json': '{}' }, undefined, dirname(INSTALL_DIR))
  const page = readFileSync('docs/guide.md', 'utf8')
  const steps = []
  /** Each block that the page shows, beside the text that should hold it. */
  const shown = []
  for (const [, language, block] of page.matchAll(/```(\w+)\n([^]*?)```/g)) {
    if (language === 'text') shown.push([block, steps.at(-1).output])
    if (language === 'yml') shown.push([block, app.read(POLICY)])
    if (language === 'yaml') app.write({ [POLICY]: app.read(POLICY) + block })
    if (language === 'sh')
      for (const line of block.trim().split('\n')) steps.push(await app.shell(line))
  }
  expect(shown).toHaveLength(4)
  for (const [block, actual] of shown) expect(actual).toContain(block)
  expect(steps.map(({ code }) => code)).toEqual([0, 0, 1, 1, 0])
  expect((await app.shell(`npx sentrybench check shop/logs --rules ${POLICY}`)).code).toBe(0)
})
