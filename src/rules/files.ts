import { relative } from 'node:path'
import { uniq } from 'es-toolkit'
import { z } from 'zod'
import type { Located, Rule, Tool, Warn } from '../core/index.js'
import {
  addUserRules,
  closedObject,
  failAt,
  findFiles,
  isRecord,
  listOf,
  type Pack,
  quote,
  readDocuments,
  validate,
} from '../core/index.js'
import { bindRule } from './bind.js'
import type { RuleInput } from './input.js'
import { parseRules } from './schema.js'

/** A file, a folder, a glob, or a rule. */
export type RuleSource = string | RuleInput

export const ruleSourcesSchema = listOf(
  z.custom<RuleSource>(
    (value) => (typeof value === 'string' && value.trim() !== '') || isRecord(value),
    'must be a path, a glob or a rule',
  ),
)

export const ruleDocumentSchema = closedObject({
  $schema: z.string().optional(),
  rules: z.array(z.unknown()),
})

export async function ruleFiles(sources: readonly RuleSource[], root: string): Promise<string[]> {
  const files: string[] = []
  for (const source of sources.filter((each) => typeof each === 'string')) {
    const found = await findFiles(source, root, 'json,yaml,yml')
    if (found.length === 0)
      failAt('rules')(`${quote(source)} matches no file in ${root}; correct the path`)
    files.push(...found)
  }
  return uniq(files)
}

/** A document is a list of rules, a list under `rules`, or one rule. */
async function readRuleFile(path: string, file: string): Promise<Located[]> {
  if (!/\.(json|ya?ml)$/i.test(path))
    failAt(file)("is not a rule file's name; end it in .yaml or .json")
  const rules = (await readDocuments(path, file, !/\.json$/i.test(path))).flatMap((document) =>
    isRecord(document) && !('name' in document)
      ? validate(ruleDocumentSchema, document, file).rules
      : (document ?? []),
  )
  if (rules.length === 0) failAt(file)('holds no rules; add one, or take the file out')
  return rules.map((value, index) => ({ value, place: `${file}, rule ${index + 1}` }))
}

/** Reads the rules, and checks them against the tools if there are any. */
export async function readRules(
  sources: readonly RuleSource[],
  root: string,
  tools: readonly Tool[] | undefined,
  warn?: Warn,
): Promise<Rule[]> {
  const entries: Located[] = []
  for (const path of await ruleFiles(sources, root))
    entries.push(...(await readRuleFile(path, relative(root, path))))
  for (const [index, value] of sources.entries())
    if (typeof value !== 'string') entries.push({ value, place: `rules[${index}]` })
  return parseRules(entries).map(({ value, place }) => bindRule(value, place, tools, warn))
}

/** The pack, with the rules that these sources hold. */
export async function withRules(
  pack: Pack,
  sources: readonly RuleSource[],
  root: string,
  warn?: Warn,
): Promise<Pack> {
  return addUserRules(pack, await readRules(sources, root, pack.tools, warn))
}
