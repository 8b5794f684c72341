/** One value for the process, since the ES and CommonJS builds, or several copies of the package, can be loaded. */
export function processWide<T>(name: string, make: () => T): T {
  const values = globalThis as Record<symbol, T | undefined>
  return (values[Symbol.for(`sentrybench.${name}`)] ??= make())
}
