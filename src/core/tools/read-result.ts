import { quoteLongNumbers, tryParseJson } from '../util/json.js'
import { isRecord } from '../util/validate.js'

// A tool's result is text. This finds the data in it.

const PYTHON_TOKEN =
  /'([^'\\]*(?:\\.[^'\\]*)*)'?|"[^"\\]*(?:\\.[^"\\]*)*"?|\b(?:True|False|None)\b/gs
const PYTHON_WORDS: Record<string, string> = { True: 'true', False: 'false', None: 'null' }

/** Python's `str()` of a dict or a list differs from JSON in its quotes and in three words. */
function pythonToJson(text: string): string {
  return text.replace(PYTHON_TOKEN, (token, singleQuoted?: string) => {
    if (singleQuoted === undefined) return PYTHON_WORDS[token] ?? token
    const escaped = singleQuoted.replace(/\\.|"/gs, (part) => {
      if (part === '"') return '\\"'
      return part === "\\'" ? "'" : part
    })
    return `"${escaped}"`
  })
}

const STARTS_LIKE_DATA = /^\s*([[{"\d-]|(true|false|null|True|False|None)\s*$)/

function parse(text: string): unknown {
  if (!STARTS_LIKE_DATA.test(text)) return undefined
  const json = tryParseJson(quoteLongNumbers(text))
  return json === undefined ? tryParseJson(quoteLongNumbers(pythonToJson(text))) : json
}

/** The text of MCP's or Anthropic's list of parts, if it is just one text. */
function onlyTextIn(parts: unknown): string | undefined {
  if (!Array.isArray(parts) || parts.length !== 1) return undefined
  const [part] = parts
  return isRecord(part) && part.type === 'text' && typeof part.text === 'string'
    ? part.text
    : undefined
}

const MCP_KEYS = ['content', 'structuredContent', 'isError', '_meta']

/** MCP wraps a result in an envelope. One that flags an error stays whole, so that the flag is kept. */
function unwrap(value: unknown): unknown {
  const isEnvelope = isRecord(value) && Object.keys(value).every((key) => MCP_KEYS.includes(key))
  if (!isEnvelope) return onlyTextIn(value) ?? value
  if (value.isError) return value
  return value.structuredContent ?? onlyTextIn(value.content) ?? value
}

/** The data in a result, out of any envelope and with long ids intact. Prose is given as text. */
export function readResult(text: string): unknown {
  const parsed = parse(text)
  if (parsed === undefined) return text
  const content = unwrap(parsed)
  if (typeof content !== 'string') return content
  const inner = parse(content)
  return inner === undefined ? content : inner
}
