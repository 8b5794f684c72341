import { isPlaceholder, isPlainField, kindInField, looksLikeToken } from './fields.js'
import { findNumbers } from './find-numbers.js'
import { findMailAddresses, findNamesAndStreets } from './find-people.js'
import { findSecrets, findSecretsByContext } from './find-secrets.js'
import type { Span } from './spans.js'
import { spanAt, spansOf, withoutOverlaps } from './spans.js'

// Puts the finders together, the surest first.

/** Finds what a text holds. `field` is the name that it stands under, if any. */
export type Finder = (text: string, field: string) => Span[]

/** `name: `, `"name": `, `NAME=`, `--name ` and `<name>`. */
const LABEL =
  /(?<![\w.-])(?:--([\w-]{2,60})[ =]|([\w.-]{2,80})\\{0,3}["']?\]?[ \t]{0,3}(?::=?|=>?)[ \t]{0,3})|<([\w:-]{2,60})>/g
const VALUE =
  /\\{0,3}(["'`])((?:(?!\\{0,3}\1)(?:\\.|.)){1,4000})\\{0,3}\1|([^\s"'`<\\[{]{1,4000})/dy
const REST_OF_LINE = /^[^\n"']{0,4000}/

/** Where a value with no quotes ends: at the next parameter, or before the sentence's punctuation. */
const bareValue = (word: string): string =>
  word.replace(/[&;,][\w.-]{1,40}=.*/, '').replace(/[.,;)}\]]{1,3}$/, '')

function labelledValue(text: string, label: string, at: number, isProse: boolean): Span[] {
  VALUE.lastIndex = at
  const { 2: quoted, 3: bare, indices } = VALUE.exec(text) ?? ([] as never)
  const [start] = indices?.[2] ?? [at]
  const value = quoted ?? bareValue(bare ?? '')
  const kind = kindInField(label, value)
  // In "reset your password: https://...", only a token within the link is secret.
  if (!kind || (isProse && /^https?:/.test(value))) return []
  if (quoted !== undefined) return [spanAt(kind, start, value)]
  // Without quotes, anything but a secret may go on after a space, and a plain word may start a sentence.
  const goesOn = /^ [\p{L}\d(]/u.test(text.slice(at + value.length, at + value.length + 2))
  const isWhole = !goesOn || (kind === 'secret' && !(isProse && /^(?:\p{L}+|\d+)$/u.test(value)))
  return isWhole && !/^(?:process\.env|os\.environ)/.test(value) ? [spanAt(kind, start, value)] : []
}

function findCookies(text: string, from: number): Span[] {
  const [line = ''] = REST_OF_LINE.exec(text.slice(from, from + 4000)) ?? []
  const cookies = spansOf('secret', line, /=([^\s;]{8,4000})/dg, looksLikeToken)
  return cookies.map(({ kind, start, end }) => ({ kind, start: from + start, end: from + end }))
}

/** Values in text that is written as settings, code, headers, XML or a piece of JSON. */
function findLabelled(text: string): Span[] {
  return [...text.matchAll(LABEL)].flatMap(({ 0: whole, 1: flag, 2: name, 3: tag, index }) => {
    const [label, at] = [flag ?? name ?? tag ?? '', index + whole.length]
    if (/cookie$/i.test(label)) return findCookies(text, at)
    return labelledValue(text, label, at, whole.includes(':'))
  })
}

const MAX_COLUMNS = 100

/** Cells of CSV or of a Markdown table, under a heading that says what they are. */
function findInTables(text: string): Span[] {
  const spans: Span[] = []
  let headings: string[] = []
  for (const { 0: line, index } of text.matchAll(/^.*$/gm)) {
    const cells = line.split(/[,;|\t]/, MAX_COLUMNS)
    if (cells.length < 2 || cells.length !== headings.length) {
      const areHeadings = cells.every((cell) =>
        /^ *(?:[\p{L}_]{1,30}(?: \p{L}{1,12})? *)?$/u.test(cell.slice(0, 80)),
      )
      headings = areHeadings ? cells : []
      continue
    }
    let at = index
    for (const [column, cell] of cells.entries()) {
      const kind = kindInField(headings[column] ?? '', cell.trim())
      if (kind) spans.push(spanAt(kind, at + cell.search(/\S/), cell.trim()))
      at += cell.length + 1
    }
  }
  return spans
}

/** The phone library is large, so only the commands that need a finder load it. */
export async function loadFinder(): Promise<Finder> {
  const { findPhones } = await import('./find-phones.js')

  return (written, field) => {
    const value = written.trim()
    if (value.length < 2 || isPlaceholder(value)) return []
    const kind = kindInField(field, value)
    const hasScheme = /^(?:Bearer|Basic) /.test(value)
    if (kind && !hasScheme) return [spanAt(kind, written.indexOf(value), value)]
    // An escaped line break parts two words, as a real one does.
    const text = written.replace(/\\[nr]/g, ' \n')
    const isId = !/\s/.test(value) && isPlainField(field)
    const spans = isId
      ? [findSecrets(text), findMailAddresses(text), /^\+\d+$/.test(value) ? findPhones(text) : []]
      : [
          findSecrets(text),
          findLabelled(text),
          text.includes('\n') ? findInTables(text) : [],
          findMailAddresses(text),
          findNumbers(text),
          findPhones(text),
          findSecretsByContext(text),
          findNamesAndStreets(text),
        ]
    return withoutOverlaps(spans.flat(), text.length)
  }
}
