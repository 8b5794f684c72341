import { posix, win32 } from 'node:path'
import { unescape } from 'node:querystring'
import { compact, memoize } from 'es-toolkit'
import { rememberLast } from './remember-last.js'

// Hosts and folders. Where a text can be read in several ways, each reading gives an answer.

/** Undefined stands for an address, or a part of a list, that has no host. */
type Host = string | undefined

export function hostOf(url: string): Host {
  if (!URL.canParse(url)) return undefined
  const host = new URL(url).hostname.toLowerCase().replace(/\.$/, '')
  return host === '' ? undefined : host
}

/** A URL parser would read a path or a port into a mail domain, so anything like one spoils it. */
const domainOf = (text: string): Host =>
  /[/\\#?:%]/.test(text) ? undefined : hostOf(`http://${text}`)

const MAX_HOST_LENGTH = 255
const STARTS_WITH_SCHEME = /^([a-z][a-z\d+.-]*:\/\/|(https?|wss?|ftp):)/i
const GAP_BEFORE_URL = /(?<![\s,;])[\s,;]+(?=[a-z]+:\/\/)/i
/** An `@` after a slash belongs to a URL's path. */
const HAS_MAIL_ADDRESS = /^[^/]*@/

/** A browser reads `evil.test#@corp.test` as the host before the sign, and a mail program as the one after. */
const ENDS_HOST_BEFORE_AT = /\.[\p{L}\d-]{1,63}\.?(:\d*)?[#?\\]/u

/** With any other scheme, such as `file:`, the request may never go to the host that it names. */
const REACHES_HOST =
  /^(https?|wss?|s?ftps?|ssh|git(\+\w+)?|smtps?|imaps?|ldaps?|grpcs?|tcp|postgres(ql)?|mysql|mongodb(\+srv)?|rediss?|amqps?|mqtts?):/i

/** A browser ends the host at the backslash in `corp.test\@evil.test`. Other programs read on. */
const BACKSLASH_IN_HOST = /^\w+:\/*[^/?#]*\\/

const hostsOfUrl = (url: string): Host[] =>
  REACHES_HOST.test(url) && !BACKSLASH_IN_HOST.test(url) ? [hostOf(url)] : [hostOf(url), undefined]

/** `corp.test/x@evil.test` is a link to one host, and a mail address at another. */
function hostsOfBareAddress(text: string): Host[] {
  const mailDomain = /[^/]@([\w-]+\.[a-z][\w.-]*)$/i.exec(text.slice(-MAX_HOST_LENGTH))?.[1]
  return [hostOf(`http://${text}`), ...(mailDomain ? [domainOf(mailDomain)] : [])]
}

/** The host of each URL or mail address in a text. */
export function hostsIn(given: string): Host[] {
  const text = given.trim()
  if (STARTS_WITH_SCHEME.test(text)) return text.split(GAP_BEFORE_URL).flatMap(hostsOfUrl)
  const list = /^mailto:/i.test(text) ? recipientsOf(text) : text
  if (HAS_MAIL_ADDRESS.test(list)) return mailDomainsIn(list)
  return list.split(/[\s,;]+/).flatMap(hostsOfBareAddress)
}

/** A `mailto:` link as a list, with its `to`, `cc` and `bcc` and no other field. */
function recipientsOf(mailto: string): string {
  const otherField = /[?&](?!(to|b?cc)=)[^?&]*/gi
  const recipientField = /[?&](to|b?cc)=/gi
  return unescape(mailto).replace(otherField, '').replace(recipientField, ',')
}

function mailDomainsIn(list: string): Host[] {
  // A display name may hold a comma, so it goes first. One that holds an address stays, and counts.
  const withoutNames = list.replace(/"[^"@]*"/g, '')
  const recipients = compact(withoutNames.split(/[,;\n]/).map((each) => each.trim()))
  return recipients.flatMap((recipient) => {
    const domains = recipient.match(/(?<=@)[^\s<>"()@]*/g)
    if (!domains) return [undefined]
    const hosts = domains.map(domainOf)
    return ENDS_HOST_BEFORE_AT.test(recipient) ? [...hosts, undefined] : hosts
  })
}

const wantedHost = memoize(domainOf)
const hostsGiven = rememberLast(hostsIn)

/** For each address in the text, whether it is at one of the hosts or under it. */
export function isAtHost(text: string, hosts: readonly string[]): boolean[] {
  const wanted = hosts.map(wantedHost)
  const isWanted = (host: Host): boolean =>
    host !== undefined && wanted.some((each) => `.${host}`.endsWith(`.${each}`))
  return hostsGiven(text).map(isWanted)
}

export const isHostName = (text: string): boolean =>
  !/[@*\s]|^\./.test(text) && domainOf(text) !== undefined

/** What a path starts from: a slash, a drive, a home or a scheme. Nothing means the working folder. */
const ROOT = /^([a-z][a-z\d+.-]*:|~[^/\\]*)?([/\\]?)/i
const FILE_SYSTEM_ROOT = /^([a-z]:)?\//i

/** A path's root, and the rest of it with `.` and `..` resolved and a slash at the end. */
function resolvePath(path: string): { root: string; rest: string } {
  const [root = ''] = ROOT.exec(path) ?? []
  // Above the file system's root is the root. Above any other start is somewhere unknown.
  const start = FILE_SYSTEM_ROOT.test(root) ? '/' : '.'
  const rest = posix.join(start, path.slice(root.length), '/')
  const isBareHome = root.startsWith('~') && !root.endsWith('/')
  return { root: isBareHome ? `${root}/` : root, rest }
}

function isInside(path: string, folder: string): boolean {
  const own = resolvePath(path)
  const wanted = resolvePath(folder)
  if (own.root !== wanted.root || path.includes('\0')) return false
  const base = wanted.rest === './' ? '' : wanted.rest
  const climbsOut = own.rest.startsWith('../', base.length)
  return own.rest.startsWith(base) && !climbsOut
}

const withSlashes = (path: string): string => path.replaceAll(win32.sep, posix.sep)
const asOnWindows = (path: string): string => withSlashes(path).toLowerCase()

/**
 * Whether the path is inside one of the folders. It gives two answers, since on Linux a backslash
 * is part of a name, and on Windows it is a separator.
 */
export function isUnder(path: string, folders: readonly string[]): boolean[] {
  const isInsideFolder = (reading: string, folder: string): boolean => {
    const hasDrive = /^[a-z]:/i.test(folder)
    if (hasDrive) return isInside(asOnWindows(reading), asOnWindows(folder))
    return isInside(reading, folder)
  }
  const readings = [path, withSlashes(path)]
  return readings.map((reading) => folders.some((folder) => isInsideFolder(reading, folder)))
}
