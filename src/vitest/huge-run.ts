import { setTimeout as sleep } from 'node:timers/promises'
import { setFlagsFromString } from 'node:v8'

export const isHuge = (tests: number): boolean => tests > 10_000

/** Vitest keeps about 4 kB a test, and V8 would let the heap grow to several times what is in use. */
export function restrainHeap(tests: number): void {
  if (isHuge(tests)) setFlagsFromString('--heap-growing-percent=20')
}

/**
 * Vitest does not wait for its worker to exit. A huge run's reports need that memory, and keep this
 * thread busy for so long that Vitest would report the worker as hung.
 */
export async function letWorkerExit(tests: number): Promise<void> {
  if (isHuge(tests)) await sleep(1000)
}
