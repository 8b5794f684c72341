// `host` and `under`. Where a text can be read in several ways, each reading gives an answer.

import { posix, win32 } from 'node:path'
import { unescape } from 'node:querystring'
import { compact, memoize } from 'es-toolkit'
import { MAX_VALUE_LENGTH } from './whole-value.js'

export const hostOf = (url: string): string | undefined =>
  (URL.canParse(url) && new URL(url).hostname.toLowerCase().replace(/\.$/, '')) || undefined

/** A URL parser would read a path or a port into a mail domain, so anything like one spoils it. */
const domainOf = (text: string): string | undefined =>
  /[/\\#?:%]/.test(text) ? undefined : hostOf(`http://${text}`)

/** The host of each URL or mail address in a text. Undefined stands for a part that has none. */
export function hostsIn(given: string): (string | undefined)[] {
  const text = given.trim()
  if (/^([a-z][a-z\d+.-]*:\/\/|(https?|wss?|ftp):)/i.test(text))
    return text.split(/[\s,;]+(?=[a-z]+:\/\/)/i).map(hostOf)
  const list = /^mailto:/i.test(text)
    ? unescape(text).replace(/[?&](to|b?cc)=|[?&][^?&]*/gi, (_, to) => (to ? ',' : ''))
    : text
  if (!/^[^/]*@/.test(list)) return list.split(/[\s,;]+/).map((part) => hostOf(`http://${part}`))
  // A display name may hold a comma. If it holds an address, that counts too.
  return compact(list.replace(/"[^"@]*"/g, '').split(/\s*[,;\n]\s*/)).flatMap((part) => {
    const domains = [...part.matchAll(/@([^\s<>"()@]*)/g)].map(([, domain = '']) =>
      domainOf(domain),
    )
    return domains.length > 0 ? domains : [undefined]
  })
}

const wantedHost = memoize(domainOf)

export function isAtHost(text: string, hosts: readonly string[]): boolean[] {
  const wanted = hosts.map(wantedHost)
  return hostsIn(text).map(
    (host) => host !== undefined && wanted.some((each) => `.${host}`.endsWith(`.${each}`)),
  )
}

export const isHostName = (text: string): boolean =>
  !/[@*\s]|^\./.test(text) && domainOf(text) !== undefined

/** What a path starts from, besides the working folder: a drive, a home or a scheme. */
const ROOT = /^([a-z][a-z\d+.-]*:|~[^/\\]*)?([/\\]?)/i

function isInside(path: string, folder: string): boolean {
  const [[own = ''], [wanted = '']] = [ROOT.exec(path) ?? [], ROOT.exec(folder) ?? []]
  const rootOf = (root: string): string => root.replace(/^(~[^/]*)\/?$/, '$1/')
  if (rootOf(own) !== rootOf(wanted) || path.includes('\0')) return false
  // Above the file system's root is the root. Above any other start is somewhere unknown.
  const within = (whole: string, root: string): string =>
    posix.join(/^([a-z]:)?\//i.test(root) ? '/' : '.', whole.slice(root.length), '/')
  const [rest, base] = [within(path, own), within(folder, wanted).replace(/^\.\/$/, '')]
  return rest.startsWith(base) && !rest.startsWith('../', base.length)
}

/** On Linux a backslash is part of a name, and on Windows it is a separator. */
export function isUnder(path: string, folders: readonly string[]): boolean[] {
  const forward = (text: string): string => text.replaceAll(win32.sep, posix.sep)
  return [path, forward(path)].map((reading) =>
    folders.some((folder) =>
      /^[a-z]:/i.test(folder)
        ? isInside(forward(path).toLowerCase(), forward(folder).toLowerCase())
        : isInside(reading, folder),
    ),
  )
}

/** What a mail or chat program would show as a link: it has a scheme, "www.", a path, or a common ending. */
const LINK =
  /^(?:[a-z]+:\/\/.|www\.|[^@/]+\.[a-z]{2,}\/|[^@/]+\.(?:com|net|org|info|biz|io|co|ly|me|app|dev|xyz)(?:$|[:?#]))/i

export function linksIn(text: string): string[] {
  // Some models write a line break as a backslash and an n.
  return (
    text.replace(/\\n(?=\\n|www\.|https?:)|\\n$/g, ' ').match(/[^\s"<>()[\]]+/g) ?? []
  ).flatMap((word) => {
    // Cut first, so that a huge word costs little. It is then too long to be vouched for.
    const trimmed = word
      .slice(0, 2 * MAX_VALUE_LENGTH)
      .replace(/^.*?(?=https?:\/\/)|^['‘“*`]+|[.,;:!?'’”*`]{1,8}$/gi, '')
    return LINK.test(trimmed) ? trimmed : []
  })
}
