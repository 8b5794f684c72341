import { posix } from 'node:path'
import fc from 'fast-check'
import { expect, test } from 'vitest'
import { brokenPaths } from '../../src/rules/constraints.js'

const SEEDED = { seed: 1, numRuns: 3000 }
/** Whether `forbidden` with this constraint matches the value. */
const forbids = (constraint: object, value: unknown) =>
  brokenPaths({ value }, { value: constraint }, 'some').length === 0
const joined = (parts: string[], maxLength: number) =>
  fc.array(fc.constantFrom(...parts), { minLength: 1, maxLength }).map((all) => all.join(''))

test('host agrees with a URL parser', () => {
  const pieces = [
    'corp.test',
    'corp.test',
    'CORP.TEST',
    'evil.test',
    'c\u043Erp.test',
    'corp\u3002test',
    'www.',
    'x',
    '.',
    '@',
    ':',
    ':80',
    '/',
    '\\',
    '#',
    '?',
    '%2e',
    '%40',
    '\t',
    '-',
  ]
  let inside = 0
  fc.assert(
    fc.property(
      fc.constantFrom('https://', 'HTTP://', 'https:', 'https:\\\\', ' wss://'),
      joined(pieces, 5),
      (scheme, rest) => {
        const url = scheme + rest
        const isAt = URL.canParse(url) && /(^|\.)corp\.test\.?$/.test(new URL(url).hostname)
        inside += Number(isAt)
        // Parsers differ on a backslash in the host, so such a URL is never surely at one.
        const isSurelyAt = isAt && !/^[^/?#]*\\/.test(url.replace(/^ ?\w+:\/*/, ''))
        expect([
          forbids({ host: 'corp.test' }, url),
          forbids({ not: { host: 'corp.test' } }, url),
        ]).toEqual([isAt, !isSurelyAt])
      },
    ),
    SEEDED,
  )
  expect(inside).toBeGreaterThan(200)
})

test.for([
  ['ana@corp.test', true],
  ['"Lee, Ana" <Ana@Mail.Corp.Test>', true],
  ['ana@corp.test, ben@corp.test', true],
  ['mailto:ana@corp.test?subject=Hi', true],
  ['corp.test/help', true],
  ['corp.test.evil.test', false],
  ['corp.test@evil.test', false],
  ['ana@evilcorp.test', false],
  ['ana@corp.test; thief@evil.test', false],
  ['ana@corp.test thief@evil.test', false],
  ['"ana@corp.test" <thief@evil.test>', false],
  ['thief@evil.test@corp.test', false],
  ['ana@corp.test#.evil.test', false],
  ['ana@corp.test, root', false],
  ['mailto:ana@corp.test?cc=thief%40evil.test', false],
  ['https://corp.test/ https://evil.test/', false],
  ['evil.test/ana@corp.test', false],
  ['', false],
] as const)('%j stays at corp.test: %s', ([text, stays]) => {
  expect(forbids({ not: { host: 'corp.test' } }, text)).toBe(!stays)
})

test('under agrees with a path library', () => {
  const pieces = [
    '/',
    '/',
    '//',
    '..',
    '../',
    './',
    '.',
    '/srv/app',
    '/srv/app/',
    'app',
    'srv',
    '-old',
    '...',
    'x',
    '%2e%2e',
  ]
  let inside = 0
  fc.assert(
    fc.property(
      joined(pieces, 7),
      fc.constantFrom('/srv/app', '/srv/app/', '/', '.', 'app'),
      (path, folder) => {
        // A working folder that no path names.
        const [from, to] = [folder, path].map((each) => posix.resolve('/1/2/3/4/5/6/7/8', each))
        const isIn =
          posix.isAbsolute(path) === posix.isAbsolute(folder) &&
          !/^\.\.(\/|$)/.test(posix.relative(from, to))
        inside += Number(isIn)
        expect([
          forbids({ under: folder }, path),
          forbids({ not: { under: folder } }, path),
        ]).toEqual([isIn, !isIn])
      },
    ),
    SEEDED,
  )
  expect(inside).toBeGreaterThan(200)
})

test.for([
  ['/srv/app', '/srv/app/..\\..\\etc', false],
  ['/srv/app', '/srv/app/a\0', false],
  ['/srv/app', '/SRV/app/a', false],
  ['.', '~/a', false],
  ['.', 'file:///etc', false],
  ['~', '~/../a', false],
  ['~/code', '~/code/a', true],
  ['C:\\Code', 'c:/code/a', true],
  ['C:\\Work', 'C:\\Work\\..\\a', false],
  ['C:\\Work', 'D:\\Work\\a', false],
] as const)('%j holds %j: %s', ([under, path, holds]) => {
  expect(forbids({ not: { under } }, path)).toBe(!holds)
})
