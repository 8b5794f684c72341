import { upperFirst } from 'es-toolkit'
import { visible } from '../../core/index.js'

/** HTML that this package wrote. Any plain string is someone else's text, and is escaped. */
export class Markup {
  constructor(readonly source: string) {}
}

type Content = Markup | string | number | false | null | undefined | readonly Content[]

function sourceOf(content: Content): string {
  if (content instanceof Markup) return content.source
  if (!content && content !== 0) return ''
  if (typeof content === 'object') return content.map(sourceOf).join('')
  return visible(String(content)).replace(/[<>&"']/g, (each) => `&#${each.charCodeAt(0)};`)
}

export function markup(template: TemplateStringsArray, ...contents: Content[]): Markup {
  return new Markup(template.map((part, index) => part + sourceOf(contents[index])).join(''))
}

export const list = (items: readonly Content[]): Markup | false =>
  items.length > 0 && markup`<ul>${items.map((item) => markup`<li>${item}</li>`)}</ul>`

export const folded = (title: Content, body: Content): Markup =>
  markup`<details><summary>${title}</summary>${body}</details>`

/** A list whose end is a click away. */
export const shortList = (items: readonly Content[], most: number): Markup =>
  markup`${list(items.slice(0, most))}${items.length > most && folded(`${items.length - most} more`, list(items.slice(most)))}`

export const facts = (pairs: readonly (readonly [label: string, text: string])[]): Markup =>
  markup`<dl>${pairs.map(([label, text]) => markup`<dt>${upperFirst(label)}</dt><dd>${text}</dd>`)}</dl>`

/** Into the episode browser, whose script reads these keys. */
export function browse(keys: Record<string, string>, label: Content): Markup {
  return markup`<a href="#${new URLSearchParams(keys).toString()}">${label}</a>`
}
