import { cpSync } from 'node:fs'
import { expect, test } from 'vitest'
import { project } from '../e2e/support/project.js'
import { offline } from './support.js'

test('the tests in real/ pass against the real frameworks and SDKs', async () => {
  const app = project({ 'vitest.config.ts': 'export default {}' })
  cpSync('test/examples/real', app.dir, { recursive: true })
  const { code, output } = await app.vitest(['run'], {
    ...offline('http://127.0.0.1:1'),
    CI: 'true',
  })
  expect(code, `It printed:\n${output}`).toBe(0)
  expect(output).toMatch(/Test Files +8 passed \(8\)/)
})
