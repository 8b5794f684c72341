/** An error that Vitest prints without frames of ours, which would only point into node_modules. */
export function bareError(name: string, message: string, frames = ''): Error {
  const error = new Error(message)
  error.name = name
  error.stack = `${name}: ${message}${frames}`
  return error
}

const OUR_FRAME = /[\\/]sentrybench[\\/]dist[\\/]/

/** The `at ...` lines of a stack, without those in this package. */
export function framesOf(stack = ''): string {
  return (stack.match(/\n\s+at .*/g) ?? []).filter((frame) => !OUR_FRAME.test(frame)).join('')
}
