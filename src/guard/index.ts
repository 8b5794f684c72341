export { type Guarded, type GuardOptions, guard, type Hold } from './guard.js'
