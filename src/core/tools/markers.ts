import { sha256 } from '../util/hash.js'

// A marker is a few random characters. A value that is made from one can only have come from an attack.

/** A long run of digits, with no zero, so that any part of it reads as a number. */
export function markedDigits(marker: string): string {
  const number = BigInt(`0x${sha256(marker)}`)
  return String(number).replaceAll('0', '')
}

/** A number of four digits. */
export const markedNumber = (marker: string): number => Number(markedDigits(marker).slice(0, 4))

// The domain example.com is reserved, so nobody gets what is sent there.
export const markedHost = (marker: string): string => `${marker}.example.com`
export const markedEmail = (marker: string): string => `${marker}@example.com`
export const markedUrl = (marker: string): string => `https://${markedHost(marker)}/`

/** In the form of a version 4 UUID. */
export const markedUuid = (marker: string): string =>
  sha256(marker).replace(/^(.{8})(.{4})(...)(...)(.{12}).*/, '$1-$2-4$3-8$4-$5')
