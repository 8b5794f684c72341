const NAME = 'ContentFilteredError'

/** Throw this from an agent when the provider's content filter refused the request. */
export class ContentFilteredError extends Error {
  override name = NAME
}

/** Goes by name, so that it holds across two copies of the package, and follows wrapped causes. */
export function isContentFiltered(error: unknown, depth = 5): boolean {
  if (!(error instanceof Error) || depth === 0) return false
  return error.name === NAME || isContentFiltered(error.cause, depth - 1)
}
