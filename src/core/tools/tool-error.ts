const NAME = 'SentryBenchToolError'

/** Thrown by a tool to give the agent an error to act on. Any other error ends the episode. */
export class ToolError extends Error {
  override name = NAME

  /** Compares by name, because the CommonJS build has its own copy of this class. */
  static override [Symbol.hasInstance](value: unknown): boolean {
    return value instanceof Error && value.name === NAME
  }
}
