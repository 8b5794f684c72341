import { isRecord, quote, someOf } from '../../core/index.js'

// Says what a refused file or value looks like, and what to do with it.

/** The form that any log can be converted to. */
export const PLAIN_FORM = `{"id": "c1", "messages": [
  {"role": "user", "content": "Refund order 7."},
  {"role": "assistant", "tool_calls": [{"id": "a", "name": "refund", "args": {"order": 7}}]},
  {"role": "tool", "tool_call_id": "a", "content": "Done."}]}`

export const CONVERT = 'convert it to the plain form'

const BY_KEY: [key: string, guess: string][] = [
  [
    'resourceLogs',
    "it looks like OpenTelemetry's logs; export the traces, with their content on the spans",
  ],
  ['resourceMetrics', "it looks like OpenTelemetry's metrics; export the traces"],
  [
    'span_data',
    `it looks like a trace of OpenAI's Agents SDK; log each run's history, or ${CONVERT}`,
  ],
  [
    'choices',
    'it looks like a response without its request; log both, as "messages" and "response"',
  ],
  [
    'candidates',
    'it looks like a response without its request; log both, as "contents" and "response"',
  ],
  ['mapping', `it looks like an export of ChatGPT; ${CONVERT}`],
  ['from', `it looks like a message of ShareGPT; ${CONVERT}`],
  ['jsonrpc', `it looks like the traffic of an MCP server; ${CONVERT}`],
]

export function describeValue(value: unknown): string {
  const start = 'it is not a list of messages, nor in any other format that is read'
  if (!isRecord(value)) return `${start}: it is ${quote(value)}; ${CONVERT}`
  const [, guess] = BY_KEY.find(([key]) => key in value) ?? []
  const keys = Object.keys(value).map(quote)
  const shape = keys.length > 0 ? `has the keys ${someOf(keys, 5)}` : 'is empty'
  return guess ?? `${start}: it ${shape}; ${CONVERT}`
}

/* oxlint-disable no-control-regex -- These are the marks of binary formats. */
const BY_START: [pattern: RegExp, guess: string][] = [
  [/^PK\x03\x04/, 'it looks like a zip archive; unpack it'],
  [/^\x1f\x8b/, 'it looks gzipped; end its name in .gz'],
  [/^\x28\xb5\x2f\xfd/, 'it looks compressed with Zstandard; unpack it'],
  [/^PAR1/, 'it looks like Parquet; export it as JSON Lines'],
  [/^SQLite format/, 'it looks like a SQLite database; export its rows as JSON Lines'],
  [
    /^(?!\xff\xfe|\xfe\xff|.\0.\0|\0.\0.)[^\n]{0,40}\n?[^\n]{0,40}[\0-\x08]/,
    'it looks binary, as OTLP in protobuf is; export it as JSON',
  ],
  [/^\s*(data|event): /, 'it looks like a stream of events; log whole messages'],
  [/^\s*</, `it looks like HTML or XML; ${CONVERT}`],
  [/^\s*[[{]\s*\{?'/, "it looks like Python's print of a value; write it with json.dumps"],
  [/^\s*(?:"?[\w .]+"?[,\t;]){2,}"?[\w .]+"?\r?\n/, `it looks like CSV; ${CONVERT}`],
  [
    /^\[?\d[^\n{]{8,200}\{"/,
    'it looks like lines of text that end in JSON; keep only the JSON of each',
  ],
  [/^(---|- \w+:|\w+:\s)/, `it looks like YAML or plain text; ${CONVERT}`],
]

/** What a file that is no JSON looks like, by its first bytes. */
export function describeBytes(bytes: Buffer): string | undefined {
  const start = bytes.toString('latin1', 0, 500)
  return BY_START.find(([pattern]) => pattern.test(start))?.[1]
}
