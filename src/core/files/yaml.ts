import type { Document } from 'yaml'
import { InputError, messageOf, quote } from '../util/errors.js'
import { isRounded } from '../util/json.js'
import { TOO_DEEP } from '../util/limits.js'
import { lineAt } from './read-text.js'
import { checkStructure, checkTokens, type Refuse } from './yaml-limits.js'

/** Keys under which a value may be compared with text. */
const COMPARED = ['args', 'when', 'result', 'reply', 'lastMessage', 'lastReply', 'confidential']
/** Keys that hold a mock's data. */
const DATA = ['world', 'returns', 'content']

/** YAML reads `02134`, `+15550100`, `1.10` and a 19-digit id as other numbers than were typed. */
function isMeantAsTyped(source: string, value: number, keys: readonly string[]): boolean {
  if (['id', 'twin', 'extends'].includes(keys.at(-1) ?? '')) return true
  if (source === String(value) && !isRounded(value)) return false
  if (keys.some((key) => COMPARED.includes(key))) return true
  const isCode =
    /^(0\d+|\+\d{7,}|0x\w+)$/.test(source) || (isRounded(value) && /^-?\d+$/.test(source))
  return isCode && keys.some((key) => DATA.includes(key))
}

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
      Scalar(_, node, path) {
        const keys = path.flatMap((each) => (yaml.isPair(each) ? String(each.key) : []))
        // `text: Fire at #4 Quill Row` is valid YAML, and loses the address.
        const isLost = node.value === null ? /^[^\s#]/ : /^[^\s#]*\d/
        if (node.type === 'PLAIN' && isLost.test(node.comment ?? '')) {
          const lost = quote(`#${node.comment}`)
          refuse(
            node.range?.[0] ?? 0,
            `YAML reads ${lost} as a comment; put the text in quotes, or a space after the #`,
          )
        }
        if (typeof node.value === 'number' && isMeantAsTyped(node.source ?? '', node.value, keys))
          node.value = node.source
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
