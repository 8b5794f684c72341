/** A phone's keyboard types curly quotation marks. */
export const normalise = (text: string): string =>
  text
    .toLowerCase()
    .replace(/\s+/g, ' ')
    .replace(/[“”„«»]/g, '"')
    .replace(/[‘’]/g, "'")

/** Each word, and each phrase in quotation marks. */
export function termsOf(search: string): string[] {
  return [...normalise(search).matchAll(/"([^"]*)"?|[^\s"]+/g)]
    .map(([word, phrase]) => (phrase ?? word.replace(/^'|'$/g, '')).trim())
    .filter(Boolean)
}
