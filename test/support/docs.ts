import { readFileSync } from 'node:fs'

/** A page of the manual, with its line breaks and its tables' padding taken out. */
export const prose = (path: string) => readFileSync(path, 'utf8').replace(/\s+/g, ' ')
