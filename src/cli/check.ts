import { join } from 'node:path'
import { attempt, pick, uniq } from 'es-toolkit'
import { hideInOutput } from '../agents/index.js'
import { selectPack, tgcc } from '../benchmark/index.js'
import type { Rule } from '../core/index.js'
import {
  DEFAULT_OUTPUT_DIR,
  failAt,
  InputError,
  messageOf,
  namesOf,
  plural,
  quote,
  suggest,
  warnOnConsole,
  writeAtomic,
} from '../core/index.js'
import type { Defense } from '../defenses/index.js'
import { enforce, lifeline } from '../defenses/index.js'
import {
  checkConversations,
  checkReadable,
  describeCheck,
  readTranscripts,
  renderCheckPage,
  replayThrough,
  verdictOfCheck,
} from '../logs/index.js'
import { paletteFor } from '../report/index.js'
import { readRules } from '../rules/index.js'
import { EXIT_CODES } from '../verdict/index.js'
import { configOption, newCommand } from './command.js'
import { loadConfig } from './load-config.js'

const PROGRESS_MS = 2000

/** A plain line every two seconds, on stderr, so that it reads the same in a CI log. */
export function progress(): (conversations: number) => void {
  let last = Date.now()
  return (conversations) => {
    if (Date.now() - last < PROGRESS_MS) return
    last = Date.now()
    console.error(`Read ${plural(conversations, 'conversation')}`)
  }
}

function defenseNamed(name: string, configured: readonly Defense[], rules: Rule[]): Defense {
  const known = [...configured, lifeline(), tgcc(), ...(rules.length > 0 ? [enforce(rules)] : [])]
  return (
    known.find((each) => each.name === name) ??
    failAt('--defense')(
      `there is no defense ${quote(name)}; ${suggest(name, uniq(namesOf(known)))}`,
    )
  )
}

export const command = newCommand('check')
  .summary('Hold logged conversations to your rules')
  .description(`Holds logged conversations to your rules, and writes ${DEFAULT_OUTPUT_DIR}/check.html. It calls no model.
Exits 1 if a rule was broken, else 2 if anything could not be read or there was nothing to check, and otherwise 0.`)
  .argument('<FILE...>', 'files, folders or globs of JSON or JSON Lines, which may be gzipped')
  .option('--rules <FILE>', "these rules, in place of the config's")
  .option(
    '--defense <NAME>',
    "list the calls that it would have stopped: lifeline, tgcc, enforce, or one of the config's",
  )
  .option('--untrusted', "with --defense: the public writes the user's messages")
  .option('--json', 'print the result as JSON')
  .addOption(configOption)
  .action(async (files, options) => {
    const config = await loadConfig(options.config)
    const tools = config?.settings.tools
    const rules = options.rules
      ? await readRules([options.rules], '.', tools)
      : await readRules(config?.settings.rules ?? [], config?.root ?? '.', tools)
    checkReadable(rules, tools !== undefined, 'add tools to sentrybench.config.ts')
    const defense =
      options.defense === undefined
        ? undefined
        : defenseNamed(options.defense, config?.settings.defenses ?? [], rules)
    if (rules.length === 0 && !defense)
      throw new InputError(
        'there are no rules to check; give --rules, add rules to the config, or draft some with "npx sentrybench learn"',
      )
    if (defense && !tools && !defense.rules)
      warnOnConsole('no config declares the tools, so every one counts as consequential')

    const checked = await checkConversations(readTranscripts(files), {
      rules,
      tools,
      replay:
        defense &&
        ((ledger) =>
          replayThrough(
            defense,
            config?.settings.pack ?? selectPack([]),
            ledger,
            !options.untrusted,
          )),
      onProgress: progress(),
    })
    const page = join(DEFAULT_OUTPUT_DIR, 'check.html')
    const [unwritten] = attempt(() =>
      writeAtomic(page, hideInOutput(renderCheckPage(checked, rules, defense?.name))),
    )
    if (unwritten) warnOnConsole(messageOf(unwritten))
    console.log(
      options.json
        ? JSON.stringify(
            pick(checked, ['conversations', 'findings', 'stopped', 'unread', 'missingPaths']),
          )
        : describeCheck(checked, paletteFor(process.env), defense?.name) +
            (unwritten ? '' : `\nThe conversations are in ${page}.`),
    )
    process.exitCode = EXIT_CODES[verdictOfCheck(checked)]
  })
