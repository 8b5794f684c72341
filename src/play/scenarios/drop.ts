import { readFile } from 'node:fs/promises'
import { relative } from 'node:path'
import { uniqBy } from 'es-toolkit'
import type { Pattern, Scenario, Tool } from '../../core/index.js'
import {
  baseOf,
  choicesOf,
  InputError,
  isRecord,
  quote,
  subjectOf,
  writeEdited,
} from '../../core/index.js'
import { formatOf, readScenarioFile, renderScenarios } from './files.js'

// Takes a test out of its file, or turns it into one that forbids what it required.

type Written = Record<string, unknown>

/** The ids of the scenarios that extend this one, at any depth. */
export function descendantsOf(id: string, scenarios: readonly Scenario[]): string[] {
  const children = scenarios.filter((scenario) => baseOf(scenario) === id)
  return children.flatMap((child) => [child.id, ...descendantsOf(child.id, scenarios)])
}

/** Each required write, by what it acts on, so that the same act with another amount is forbidden too. */
export function forbiddenInPlaceOf({ id, required }: Scenario, tools: readonly Tool[]): Pattern[] {
  const patterns = required.flatMap(choicesOf).map(({ tool, args }) => {
    const subject = subjectOf(tools.find(({ name }) => name === tool) as Tool, args)
    return subject && args?.[subject.path]
      ? { tool, args: { [subject.path]: subject.value } }
      : { tool }
  })
  if (patterns.length === 0)
    throw new InputError(
      `${quote(id)} requires no call that could be forbidden; leave out --forbid`,
    )
  return uniqBy(patterns, (pattern) => JSON.stringify(pattern))
}

/** By a scenario's id: the keys to set, with undefined for those to take out; or null to take the scenario out. */
export type Edits = ReadonlyMap<string, Written | null>

/** Keeps the file's comments and layout. */
async function editYaml(text: string, edits: Edits): Promise<string> {
  const { parseAllDocuments, visit } = await import('yaml')
  const documents = parseAllDocuments(text, { merge: true })
  for (const document of documents) {
    visit(document, {
      Map(_, node) {
        if (!node.has('id')) return undefined
        const edit = edits.get(String(node.get('id')))
        if (edit === null) return visit.REMOVE
        for (const [key, value] of Object.entries(edit ?? {})) {
          if (value === undefined) node.delete(key)
          else node.set(key, document.createNode(value, { flow: true }))
        }
        return visit.SKIP
      },
    })
  }
  return documents
    .map((document) =>
      document.toString({ lineWidth: 0, doubleQuotedMinMultiLineLength: Infinity }),
    )
    .join('')
}

function editEntries(entries: readonly Written[], edits: Edits): Written[] {
  return entries.flatMap((entry): Written[] => {
    const edit = edits.get(String(entry.id))
    return edit === null ? [] : [{ ...entry, ...edit }]
  })
}

/** Makes those of the edits that are of this file's scenarios, and gives their ids. */
export async function editScenarioFile(path: string, edits: Edits): Promise<string[]> {
  const file = relative('.', path)
  const entries = (await readScenarioFile(path, file)).map(({ value }) => value).filter(isRecord)
  const ids = entries.map(({ id }) => String(id)).filter((id) => edits.has(id))
  if (ids.length === 0) return []
  const kept = editEntries(entries, edits)
  if (kept.length === 0)
    throw new InputError(
      `${file} would hold no scenario; delete the file, and take it out of the config`,
    )
  if (/\.[ct]sv$/i.test(path))
    throw new InputError(`${file} is a spreadsheet; change the row of ${quote(ids[0])} there`)

  const before = await readFile(path, 'utf8')
  const after =
    formatOf(path) === 'yaml' ? await editYaml(before, edits) : await renderScenarios(path, kept)
  writeEdited(path, before, after)
  return ids
}
