import fc from 'fast-check'
import { parseAst } from 'rolldown/parseAst'
import { expect, test } from 'vitest'
import { readAnswer } from '../../src/agents/transport/send.js'
import { usageOf } from '../../src/agents/transport/usage.js'
import { addPlugin } from '../../src/cli/add-plugin.js'
import { RecordingNamer } from '../../src/core/stored/recording-names.js'
import { isTooDeep } from '../../src/core/util/json.js'
import { oneLine } from '../../src/core/util/text.js'
import { detectInjection } from '../../src/index.js'
import { damaged, RUNS } from '../support/fuzz.js'

const anyText = fc.string({ unit: 'binary' })

function isModule(source: string) {
  try {
    return Boolean(parseAst(source))
  } catch {
    return false
  }
}

test('init never turns a config that parses into one that does not', async () => {
  const sound = `import a from 'a'\n// {\nexport default defineConfig({\n  test: { plugins: [/[}]/, \`\${1}]\`] },\n  plugins: [a()],\n})\n`
  const pieces = [
    '#!/x\n',
    '...a,',
    '/*',
    '*/',
    '//',
    '\n',
    ',',
    '[',
    ']',
    '{',
    '}',
    'plugins',
    '"',
  ]
  expect(await addPlugin(sound)).toContain('plugins: [sentrybench(), a()]')
  const property = fc.asyncProperty(damaged(sound, pieces), async (source) => {
    const edited = await addPlugin(source)
    return !edited || !isModule(source) || isModule(edited)
  })
  await fc.assert(property, RUNS)
})

test('whatever a provider sends is classified, and its usage is a count or unknown', async () => {
  const keys =
    'error type code message choices finish_reason stop_reason status output content delta response usage input_tokens candidates incomplete_details model'
  const words = 'stop end_turn content_filter refusal completed error length __proto__ constructor'
  const { body } = fc.letrec((tie) => ({
    body: fc.dictionary(fc.constantFrom(...keys.split(' ')), tie('value'), { maxKeys: 4 }),
    value: fc.oneof(
      { maxDepth: 4 },
      fc.constantFrom(null, -1, 7, true, ...words.split(' ')),
      tie('body'),
      fc.array(tie('value'), { maxLength: 2 }),
    ),
  }))
  const json = body.map((each) => JSON.stringify(each))
  const stream = fc.array(json).map((events) => events.map((each) => `data: ${each}\n\n`).join(''))
  const request = { asksModel: true, address: 'http://127.0.0.1/v1/chat/completions' } as never
  const property = fc.asyncProperty(
    fc.oneof(json, stream, anyText),
    fc.constantFrom(200, 400, 429, 500),
    async (text, status) => {
      const { classification, bodies } = readAnswer(request, {
        status,
        headers: new Headers(),
        body: text,
      })
      expect(classification.kind).toMatch(status === 200 ? /^\w+$/ : /^(?!ok$)\w+$/)
      expect((await usageOf(request, bodies, {}))?.inputTokens ?? 0).toBeGreaterThanOrEqual(0)
    },
  )
  await fc.assert(property, RUNS)
})

test('the depth of JSON is told rightly from its text', () => {
  const depthOf = (value: unknown): number =>
    typeof value === 'object' && value ? 1 + Math.max(0, ...Object.values(value).map(depthOf)) : 0
  const property = fc.property(fc.jsonValue(), fc.nat(4), (value, most) => {
    expect(isTooDeep(JSON.stringify(value), most)).toBe(depthOf(value) > most)
  })
  fc.assert(property, RUNS)
})

test('any text can be scanned, printed and used as an id', () => {
  const nasty = fc.array(
    fc.oneof(anyText, fc.constantFrom('..', '/', '\\', '::', 'error', '##[', '%', '&#x', '\\u')),
  )
  const property = fc.property(nasty, (parts) => {
    const text = parts.join('')
    const { score, matches } = detectInjection(text)
    expect(score).toBe(new Set(matches).size)
    expect(oneLine(text)).not.toMatch(/\p{Cc}|::[a-z]|##\[/iu)
    expect(new RecordingNamer({ scenario: text, trial: 1 }).take('f'.repeat(64))).toMatch(
      /^[a-z0-9][\w-]*\/f+-trial1\.json$/i,
    )
  })
  fc.assert(property, RUNS)
})
