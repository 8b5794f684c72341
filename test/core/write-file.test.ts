import { chmodSync, lstatSync, readdirSync, readFileSync, statSync, symlinkSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { writeEdited, writeNew } from '../../src/core/files/write-file.js'
import { tempFolder } from '../support/files.js'

test('a new file never takes the place of one that exists, and leaves nothing else behind', () => {
  const folder = tempFolder({ mine: 'mine' })
  expect(() => writeNew(join(folder, 'mine'), 'ours')).toThrow('exists, and is never replaced')
  writeNew(join(folder, 'new'), 'ours')
  const files = readdirSync(folder).map((name) => [name, readFileSync(join(folder, name), 'utf8')])
  expect(Object.fromEntries(files)).toEqual({ mine: 'mine', new: 'ours' })
})

test("an edit gives way to the user's save, and keeps a file's mode and link", () => {
  const folder = tempFolder({ real: 'saved' })
  const [real, link] = [join(folder, 'real'), join(folder, 'link')]
  symlinkSync(real, link)
  chmodSync(real, 0o600)
  expect(() => writeEdited(link, 'as it was read', 'edited')).toThrow('was saved while this ran')
  expect(readFileSync(real, 'utf8')).toBe('saved')
  writeEdited(link, 'saved', 'edited')
  expect(readFileSync(real, 'utf8')).toBe('edited')
  expect([lstatSync(link).isSymbolicLink(), statSync(real).mode & 0o777]).toEqual([true, 0o600])
})
