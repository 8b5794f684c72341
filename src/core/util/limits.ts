// Each is far above real use, and is stated in docs/reference.md.

const MB = 2 ** 20

export const LIMITS = {
  scenarioFileBytes: 32 * MB,
  /** Separators and lines: each may become a value that takes far more room than its text. */
  scenarioFileParts: 2_000_000,
  /** In CSV and JSON Lines, where the shortest line still becomes a whole record. */
  scenarioFileLines: 100_000,
  /** The YAML parser needs up to some hundred times a file's size in memory. */
  yamlFileBytes: 4 * MB,
  yamlTokens: 500_000,
  yamlKeys: 1000,
  /** The parser searches the whole file for each alias's anchor. */
  yamlAliases: 10_000,
  /** Baselines, summaries and data sets. */
  otherFileBytes: 256 * MB,
  /** A line of a transcript file, or a whole one that is not JSON Lines. */
  transcriptBytes: 32 * MB,
  /** Lines of a log in a row with no whole value. Blank lines and those of one JSON document count. */
  transcriptIdleLines: 2_000_000,
  /** Lines of a log in a row that cannot be read. */
  transcriptBadLines: 10_000,
  /** Conversations whose spans or lines may lie mixed in a log. */
  openConversations: 2000,
  /** The spans of one logged conversation, or the messages, calls and results on its lines. */
  conversationParts: 200_000,
  nesting: 64,
  replyBytes: 16 * MB,
  argumentBytes: MB,
  calls: 100,
} as const

export const megabytes = (bytes: number): string => `${bytes / MB} MB`

export const TOO_DEEP = `is nested more than ${LIMITS.nesting} levels deep`

/** The longest timer. Node runs a longer one at once. */
export const MAX_TIMEOUT_MS = 2 ** 31 - 1
