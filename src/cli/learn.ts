import { attempt, noop, omit, partition, uniq } from 'es-toolkit'
import type { Node } from 'yaml'
import { checkNewFile } from '../attacks/index.js'
import type { Rule } from '../core/index.js'
import {
  failAt,
  groupBy,
  InputError,
  leavesOf,
  namesOf,
  plural,
  printable,
  someOf,
  writeNew,
} from '../core/index.js'
import type { Draft } from '../logs/index.js'
import {
  draftRules,
  isConsequentialAmong,
  isTooLong,
  listFound,
  MIN_CONVERSATIONS,
  Observations,
  Replacer,
  readTranscripts,
  TOO_LONG,
} from '../logs/index.js'
import { paragraph } from '../report/index.js'
import { bindRule, rulesFromList } from '../rules/index.js'
import { progress } from './check.js'
import { configOption, newCommand } from './command.js'
import { loadConfig } from './load-config.js'

/** More would add time and memory, and little evidence. */
const MAX_CONVERSATIONS = 5000

async function toYaml(drafts: Draft[]): Promise<string> {
  const { Document, visit } = await import('yaml')
  const document = new Document(
    drafts.map((draft) => omit(draft, ['evidence'])),
    { aliasDuplicateObjects: false },
  )
  document.commentBefore =
    ' yaml-language-server: $schema=node_modules/sentrybench/dist/rules.schema.json\n Drafted by sentrybench learn. Delete each rule that is only a habit, and not your policy.'
  for (const [index, { evidence }] of drafts.entries())
    Object.assign(document.get(index) as Node, {
      commentBefore: printable(evidence).replace(/^/gm, ' '),
      spaceBefore: index > 0,
    })
  visit(document, {
    Seq: (key, node, path) => void (node.flow = key === 'value' && path.length > 4),
  })
  return document.toString()
}

/** A rule needs the real values, so what it lists is only counted, and not replaced. */
function describeListed(drafts: Draft[], replacer: Replacer): string {
  const listed = leavesOf(drafts).filter(({ path }) => path.endsWith('.except'))
  const values = uniq(listed.map(({ value }) => value))
  if (values.length === 0)
    return 'No name, address or other value from the logs was copied into the rules.'
  const kinds = groupBy(
    values.flatMap((value) => replacer.kindsIn(value)),
    (kind) => kind,
  )
  const counts = new Map([...kinds].map(([kind, { length }]) => [kind, length]))
  const personal =
    counts.size > 0 ? `, with ${listFound(counts)} that several conversations share` : ''
  return `The rules list ${plural(values.length, 'value')} from the logs under "except"${personal}. None was recognised as a secret, but read them before you commit the file.`
}

export const command = newCommand('learn')
  .description(`Drafts rules from conversations that went well: where each consequential argument came from, what always came
first, and how often a tool ran. It calls no model. Exits 2 if it could draft none, and otherwise 0.`)
  .argument('<FILE...>', 'logs, as for check')
  .option('--out <FILE>', 'a new .yaml file', 'rules.yaml')
  .addOption(configOption)
  .action(async (files, { out, config }) => {
    if (!/\.ya?ml$/i.test(out)) failAt(out)('must end in .yaml, since each rule carries a comment')
    checkNewFile(out)
    const tools = (await loadConfig(config))?.settings.tools
    const seen = new Observations(isConsequentialAmong(tools ?? []), await Replacer.create())
    const [report, left] = [progress(), [] as string[]]
    for await (const { ledger, place, problems } of readTranscripts(files)) {
      if (problems.length > 0) left.push(`${place} (${problems[0]})`)
      else if (isTooLong(ledger)) left.push(`${place} (${TOO_LONG})`)
      else seen.add(ledger)
      report(seen.conversations.length)
      if (seen.conversations.length === MAX_CONVERSATIONS) break
    }
    const say = (line: string): void => console.log(paragraph(line))
    if (left.length > 0) say(`Left out ${left.length} that could not be used: ${someOf(left, 3)}`)
    const count = seen.conversations.length
    const read = `${count === MAX_CONVERSATIONS ? 'the first ' : ''}${plural(count, 'conversation')}`
    // A rule may name only the tools that the config has.
    const [drafts, others] = partition(
      draftRules(seen, tools ?? []),
      (draft) =>
        !attempt(() =>
          bindRule(rulesFromList([omit(draft, ['evidence'])], out)[0] as Rule, out, tools, noop),
        )[0],
    )
    if (others.length > 0)
      say(
        `Left out, because the config's tools differ from those in the logs: ${someOf(namesOf(others))}`,
      )
    if (drafts.length === 0)
      throw new InputError(
        `nothing was written: no rule has enough evidence in ${read}; it takes at least ${MIN_CONVERSATIONS}, with some consequential calls`,
      )
    writeNew(out, await toYaml(drafts))
    if (!tools)
      say(
        'No config declares the tools, so each counts as consequential unless its name starts with a word such as "get".',
      )
    say(describeListed(drafts, seen.replacer))
    say(
      `Wrote ${plural(drafts.length, 'rule')} to ${out}, from ${read}. To try it on other logs: npx sentrybench check FILE --rules ${out}`,
    )
  })
