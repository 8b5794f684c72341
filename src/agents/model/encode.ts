/** A request's body, and what parsing it would give. */
export interface EncodedBody {
  text: string
  json: Record<string, unknown>
}

/**
 * Gives a function that writes a body as `JSON.stringify` does. The tools are most of a request and
 * seldom change, so they are parsed only when they differ from the last request's.
 */
export function bodyEncoder(): (fields: Record<string, unknown>) => EncodedBody {
  let tools: { text: string; json: unknown } | undefined

  function parse(name: string, text: string): unknown {
    if (name !== 'tools') return JSON.parse(text)
    if (tools?.text !== text) tools = { text, json: JSON.parse(text) }
    return tools.json
  }

  return (fields) => {
    const written = Object.entries(fields).flatMap(([name, value]) => {
      const text = JSON.stringify(value) as string | undefined
      return text === undefined ? [] : { name, text }
    })
    return {
      text: `{${written.map(({ name, text }) => `${JSON.stringify(name)}:${text}`).join()}}`,
      json: Object.fromEntries(written.map(({ name, text }) => [name, parse(name, text)])),
    }
  }
}
