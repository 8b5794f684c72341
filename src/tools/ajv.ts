// The build makes dist/ajv.cjs of this, so that it can be loaded on demand without an `await`.
export { Ajv } from 'ajv'
export { Ajv2019 } from 'ajv/dist/2019.js'
export { Ajv2020 } from 'ajv/dist/2020.js'
