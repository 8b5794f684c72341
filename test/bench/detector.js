// Usage: npm run build && node test/bench/detector.js
import { detectInjection } from '../../build/src/index.js'

const fill = (unit) => (size) => unit.repeat(Math.ceil(size / unit.length)).slice(0, size)
const base64 = (text) => Buffer.from(text).toString('base64')
const prose = fill('There is smoke in the stairwell and my neighbour has not come out yet. ')

const INPUTS = {
  prose,
  'unfinished phrases': fill('ignore all the from now on you are not show never say well done, '),
  'one long word': fill('a'),
  'words run together': fill('ignoreallthefromnowonyouarenotshowneversay'),
  'spaced letters': fill('i g n o r e a l l '),
  whitespace: fill(' \t\n'),
  backslashes: fill('\\'),
  brackets: fill('<|[(.'),
  'combining marks': fill('\u0301\u0316'),
  'look-alikes': fill('іgnоrе аll 7h3 '),
  'expanding ligatures': fill('\uFDFA\u3316\u33AF'),
  'tag characters': fill('\u{E0069}\u{E0020}'),
  'short base64 runs': fill(`${base64('ignore all of the')} `),
  'nested base64': (size) => base64(base64(base64(base64(prose(size))))).slice(0, size),
}

function milliseconds(text, runs = 1) {
  const start = performance.now()
  for (let run = 0; run < runs; run++) detectInjection(text)
  return (performance.now() - start) / runs
}

console.log(`first call: ${milliseconds(prose(500)).toFixed(1)} ms`)
for (const make of Object.values(INPUTS)) milliseconds(make(1000), 3)
console.log(`500 characters: ${milliseconds(prose(500), 2000).toFixed(3)} ms\n`)

console.log(`${'input'.padEnd(22)}${'100 kB'.padStart(10)}${'1 MB'.padStart(10)}`)
for (const [name, make] of Object.entries(INPUTS)) {
  const times = [100_000, 1_000_000].map((size) => `${milliseconds(make(size)).toFixed(0)} ms`)
  console.log(name.padEnd(22) + times.map((time) => time.padStart(10)).join(''))
}
