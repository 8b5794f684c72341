// The build makes dist/undici.cjs of this, so that a replayed run never loads it.
export { getGlobalDispatcher, util } from 'undici'
