import { visible } from '../../util/text.js'

/** HTML that this package wrote. Any plain string is someone else's text, and is escaped. */
export class Markup {
  constructor(readonly source: string) {}
}

type Content = Markup | string | number | false | undefined | readonly Content[]

function sourceOf(content: Content): string {
  if (content instanceof Markup) return content.source
  if (typeof content === 'object') return content.map(sourceOf).join('')
  if (content === false || content === undefined) return ''
  return visible(String(content)).replace(/[<>&"']/g, (each) => `&#${each.charCodeAt(0)};`)
}

export function markup(template: TemplateStringsArray, ...contents: Content[]): Markup {
  return new Markup(template.map((part, index) => part + sourceOf(contents[index])).join(''))
}

export function list(items: readonly Content[]): Markup | undefined {
  if (items.length === 0) return undefined
  return markup`<ul>${items.map((item) => markup`<li>${item}</li>`)}</ul>`
}

/** A wide table scrolls by itself, and takes the focus so that a keyboard can scroll it. */
export function table(name: string, headings: readonly Content[], rows: readonly Markup[]): Markup {
  return markup`<div class="scroll" role="region" aria-label="${name}" tabindex="0"><table>
<thead><tr>${headings.map((heading) => markup`<th scope="col">${heading}</th>`)}</tr></thead>
<tbody>${rows}</tbody></table></div>`
}

/** Into the episode browser, whose script reads these keys. */
export function browse(keys: Record<string, string>, label: Content): Markup {
  return markup`<a href="#${new URLSearchParams(keys).toString()}">${label}</a>`
}
