import { compact, uniq, words } from 'es-toolkit'
import { namesOf } from '../../core/index.js'
import type { Declared, Draft } from './draft.js'
import { habitRules, rareActionsRule } from './habit-rules.js'
import type { Observations } from './observe.js'
import { originRule } from './origin-rule.js'

export type { Draft } from './draft.js'

/** With fewer conversations than this, that something never happened shows nothing. */
export const MIN_CONVERSATIONS = 12

const READS =
  /^(get|list|search|read|find|fetch|look|lookup|query|check|view|show|describe|count|calculate|think)$/
/** As in check_out, find_and_replace and get_or_create. */
const ACTS_TOO = /^check (in|out)\b| (and|or|then) /

function onlyReads(tool: string): boolean {
  const parts = words(tool).map((word) => word.toLowerCase())
  return READS.test(parts[0] ?? '') && !ACTS_TOO.test(parts.join(' '))
}

/** With no declaration, a tool is consequential unless its name says that it only reads. */
export function isConsequentialAmong(tools: readonly Declared[]): (name: string) => boolean {
  return (name) => {
    const declared = tools.find((tool) => tool.name === name)
    return declared ? declared.consequential : !onlyReads(name)
  }
}

/** Drafts rules that none of the conversations breaks. */
export function draftRules(seen: Observations, tools: readonly Declared[]): Draft[] {
  if (seen.conversations.length < MIN_CONVERSATIONS) return []
  const logged = seen.conversations.flatMap(({ calls }) => calls.map(({ tool }) => tool))
  const allNames = uniq([...logged, ...namesOf(tools)])
  const consequential = allNames.filter(seen.isConsequential).sort()
  const drafts = consequential.flatMap((name) => {
    const declared = tools.find((tool) => tool.name === name)
    return [originRule(name, declared, seen), ...habitRules(name, seen)]
  })
  return compact([...drafts, rareActionsRule(consequential, seen)])
}
