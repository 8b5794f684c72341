// Libraries that are loaded when they are first needed, since most projects never need them.
// The build writes the module itself, in CommonJS: only `require` can load on demand without `await`.

declare const onDemand: {
  Ajv: () => typeof import('ajv').Ajv
  Ajv2019: () => typeof import('ajv/dist/2019.js').Ajv2019
  Ajv2020: () => typeof import('ajv/dist/2020.js').Ajv2020
  cel: () => typeof import('@marcbachmann/cel-js')
  linkify: () => typeof import('linkify-it')
  tlds: () => string[]
  re2: () => typeof import('re2js')
  unbash: () => typeof import('unbash')
}
export default onDemand
