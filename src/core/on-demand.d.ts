// Libraries that are loaded when they are first needed, since most projects never need them.
// The build writes the module itself, in CommonJS: only `require` can load on demand without `await`.

declare const onDemand: {
  cel: () => typeof import('@marcbachmann/cel-js')
  re2: () => typeof import('re2js')
  unbash: () => typeof import('unbash')
}
export default onDemand
