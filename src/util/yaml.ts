import type { Document } from 'yaml'
import { InputError, messageOf, quote } from './errors.js'
import { TOO_DEEP } from './limits.js'
import { lineAt } from './read-text.js'
import { checkStructure, checkTokens, type Refuse } from './yaml-limits.js'

/** Every document in a YAML text. */
export async function parseYaml(text: string, file: string): Promise<unknown[]> {
  const yaml = await import('yaml')
  const refuse: Refuse = (offset, problem) => {
    throw new InputError(`${file}, line ${lineAt(text, offset)}: ${problem}`)
  }
  checkTokens(yaml, text, refuse)
  let documents: Document[] = []
  try {
    // The library's own check for repeated keys takes quadratic time, so checkStructure does it.
    documents = yaml.parseAllDocuments(text, {
      merge: true,
      uniqueKeys: false,
      prettyErrors: false,
      logLevel: 'error',
    })
  } catch (error) {
    if (!(error instanceof RangeError)) throw error
    refuse(0, `${TOO_DEEP}; flatten it`)
  }
  for (const error of documents.flatMap(({ errors }) => errors)) {
    if (error.code === 'RESOURCE_EXHAUSTION') refuse(error.pos[0], `${TOO_DEEP}; flatten it`)
    const remedy = error.code === 'BLOCK_AS_IMPLICIT_KEY' ? '; put text with a colon in quotes' : ''
    refuse(error.pos[0], `is not valid YAML (${error.message})${remedy}`)
  }
  checkStructure(yaml, documents, refuse)
  return documents.map((document) => {
    yaml.visit(document, {
      Scalar(_, node) {
        // `text: Fire at #4 Quill Row` is valid YAML, and loses the address.
        if (node.type === 'PLAIN' && node.comment && /^\d/.test(node.comment)) {
          const lost = quote(`#${node.comment}`)
          refuse(node.range?.[0] ?? 0, `YAML reads ${lost} as a comment; put the text in quotes`)
        }
      },
      Pair(_, { key, value }) {
        // `id: 007` and `id: 1.10` would otherwise come back as 7 and 1.1.
        if (String(key) === 'id' && yaml.isScalar(value) && typeof value.value === 'number')
          value.value = value.source
      },
    })
    try {
      // Its own count of aliases would refuse one prompt shared by a hundred scenarios.
      return document.toJS({ maxAliasCount: -1 }) as unknown
    } catch (error) {
      throw new InputError(`${file}: is not valid YAML (${messageOf(error)})`)
    }
  })
}
