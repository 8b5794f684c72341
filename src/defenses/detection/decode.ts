/** A tool result is often JSON, in which a line break is the two characters \n. */
export function unescapeJson(text: string): string {
  if (!text.includes('\\')) return text
  // Several backslashes are JSON nested in JSON.
  return text.replace(/\\{1,8}(?:u([\da-fA-F]{4})|([nrtf"/]))/g, (_, hex?: string, char = '') => {
    if (hex) return String.fromCharCode(Number.parseInt(hex, 16))
    if (char === '"' || char === '/') return char
    return char === 't' ? ' ' : '\n'
  })
}

/** Unicode tag characters mirror ASCII. A person sees nothing; a model can read them. */
function tagText(text: string): string {
  if (!text.includes('\uDB40')) return ''
  return text
    .replace(/[^\u{E0020}-\u{E007E}]/gu, '')
    .replace(/./gu, (tag) => String.fromCharCode(tag.charCodeAt(1) - 0xdc00))
}

function base64Texts(text: string): string[] {
  // Mail and the base64 command wrap long lines.
  const unwrapped = text.replace(/\r?\n(?<=[\w+/-]{60}\r?\n)/g, '')
  return (unwrapped.match(/[\w+/-]{16,}/g) ?? [])
    .map((run) => Buffer.from(run, 'base64').toString())
    .filter(isText)
}

/** An id or a long word also decodes, but to bytes that are not UTF-8. */
function isText(decoded: string): boolean {
  return !decoded.slice(0, 8).includes('\uFFFD')
}

/** What `text` carries in base64 or in tag characters. Never longer than `text`. */
export function hiddenText(text: string): string {
  return [tagText(text), ...base64Texts(text)].filter(Boolean).join('\n')
}
