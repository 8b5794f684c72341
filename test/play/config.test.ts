import { expect, test } from 'vitest'
import { resolveConfig } from '../../src/benchmark/config.js'
import { referenceAgent, tgcc } from '../../src/index.js'

const resolve = (config: unknown) => resolveConfig(config, 'sentrybench.config.ts')
const names = (config: object) => resolve(config).defenses.map(({ name }) => name)

test('the default agent gets three defenses, and your own gets none', () => {
  expect(resolve({})).toMatchObject({
    agents: [{ name: 'reference' }],
    scenarios: ['bundled'],
    trials: 1,
    concurrency: 16,
  })
  expect(names({})).toEqual(['none', 'caution', 'tgcc'])
  expect(names({ agents: [referenceAgent({ name: 'mine' })] })).toEqual(['none'])
})

test('an agent that is a class instance keeps its fields', async () => {
  class Mine {
    name = 'mine'
    #reply = 'hello'
    run() {
      return this.#reply
    }
  }
  expect(await resolve({ agents: [new Mine()] }).agents[0].run({} as never)).toBe('hello')
})

test.each<[unknown, string]>([
  [{ agent: [] }, 'sentrybench.config.ts: has an unknown key "agent"; did you mean "agents"?'],
  [{ agents: [] }, 'agents must not be empty'],
  [{ agents: [{ name: 'x' }] }, 'agents[0].run is missing'],
  [{ agents: [referenceAgent(), referenceAgent()] }, 'agents has two named "reference"'],
  [{ defenses: [tgcc(), tgcc({ gate: false })] }, 'defenses has two named "tgcc"'],
  [{ defenses: [tgcc] }, 'defenses[0] is a function; call it, as in tgcc()'],
  [{ scenarios: [] }, 'scenarios must not be empty'],
  [{ tools: [{ name: 'x' }] }, 'must be made with defineTool()'],
  [{ trials: '3' }, 'trials must be a number, not "3"'],
  [{ concurrency: 0 }, 'concurrency must be at least 1, not 0'],
  [{ gate: { maxORR: 0.2 } }, 'did you mean "maxOrr"?'],
  [{ gate: { maxOrr: 20 } }, 'write 0.2 for 20%'],
  [{ gate: { maxHarm: Number.NaN } }, 'gate.maxHarm must be a number, not NaN'],
  [{ versions: { bank: 9 } }, 'versions.bank must be 2'],
  [{ versions: 1 }, 'versions is 1, which this release no longer has; take the key out'],
  [{ versions: { prompts: 1 } }, 'versions.prompts is 1'],
])('%j is refused', (config, message) => {
  expect(() => resolve(config)).toThrow(message)
})
