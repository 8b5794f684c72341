// The build makes dist/re2.cjs of this, so that it can be loaded on demand without an `await`.
export { RE2JS } from 're2js'
