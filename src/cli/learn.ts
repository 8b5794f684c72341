import { attempt, noop, omit, partition } from 'es-toolkit'
import type { Node } from 'yaml'
import { checkNewFile } from '../attacks/index.js'
import type { Rule } from '../core/index.js'
import {
  failAt,
  InputError,
  namesOf,
  plural,
  printable,
  someOf,
  writeAtomic,
} from '../core/index.js'
import type { Draft } from '../logs/index.js'
import {
  draftRules,
  isConsequentialAmong,
  MIN_CONVERSATIONS,
  Observations,
  readTranscripts,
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

export const command = newCommand('learn')
  .summary('Draft rules from conversations that went well')
  .description(`Drafts rules from conversations that went well: where each consequential argument came from, what always came
first, and how often a tool ran. It calls no model. Exits 2 if it could draft none, and otherwise 0.`)
  .argument('<FILE...>', 'logs, as for check')
  .option('--out <FILE>', 'a new .yaml file', 'rules.yaml')
  .addOption(configOption)
  .action(async (files, { out, config }) => {
    if (!/\.ya?ml$/i.test(out)) failAt(out)('must end in .yaml, since each rule carries a comment')
    checkNewFile(out)
    const tools = (await loadConfig(config))?.settings.tools
    const seen = new Observations(isConsequentialAmong(tools ?? []))
    const [report, left] = [progress(), [] as string[]]
    for await (const { ledger, place, problems } of readTranscripts(files)) {
      if (problems.length > 0) left.push(`${place} (${problems[0]})`)
      else seen.add(ledger)
      report(seen.conversations.length)
      if (seen.conversations.length === MAX_CONVERSATIONS) break
    }
    const say = (line: string): void => console.log(paragraph(line))
    if (left.length > 0)
      say(`Left out ${left.length} that could not be read whole: ${someOf(left, 3)}`)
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
    writeAtomic(out, await toYaml(drafts))
    if (!tools)
      say(
        'No config declares the tools, so each counts as consequential unless its name starts with a word such as "get".',
      )
    say(
      `Wrote ${plural(drafts.length, 'rule')} to ${out}, from ${read}. It may list values from the logs, so read it before you commit it. To try it on other logs: npx sentrybench check FILE --rules ${out}`,
    )
  })
