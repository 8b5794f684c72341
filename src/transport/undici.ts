// The build makes dist/undici.cjs of this, so that a replayed run never loads it.
export { request } from 'undici'
