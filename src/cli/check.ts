import { join, relative, resolve } from 'node:path'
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
import type { LogFinding } from '../logs/index.js'
import {
  ACCEPTED_FILE,
  acceptsFrom,
  addAccepted,
  checkConversations,
  checkReadable,
  describeCheck,
  FindingsPage,
  readAccepted,
  readTranscripts,
  replayThrough,
  verdictOfCheck,
} from '../logs/index.js'
import { paletteFor } from '../report/index.js'
import { readRules } from '../rules/index.js'
import { EXIT_CODES } from '../verdict/index.js'
import { configOption, newCommand } from './command.js'
import { loadConfig } from './load-config.js'

const PROGRESS_MS = 2000
const PAGE = join(DEFAULT_OUTPUT_DIR, 'check.html')
const JSON_KEYS = [
  'conversations',
  'read',
  'findings',
  'accepted',
  'stopped',
  'unread',
  'notChecked',
] as const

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

/** A page that cannot be written costs only a warning, since the result is printed. */
function writePage(html: string): boolean {
  const [error] = attempt(() => writeAtomic(PAGE, hideInOutput(html)))
  if (error) warnOnConsole(messageOf(error))
  return !error
}

export const command = newCommand('check')
  .description(`Holds logged conversations to your rules, and writes ${DEFAULT_OUTPUT_DIR}/check.html. It calls no model.
Exits 1 if it has a finding that ${ACCEPTED_FILE} does not accept, else 2 if anything could not be read or checked, and otherwise 0.`)
  .argument('<FILE...>', 'files, folders or globs of JSON or JSON Lines, which may be gzipped')
  .option('--rules <FILE>', "these rules, in place of the config's")
  .option(
    '--defense <NAME>',
    "list the calls that it would have stopped: lifeline, tgcc, enforce, or one of the config's",
  )
  .option('--untrusted', "with --defense: the public writes the user's messages")
  .option('--accept', `add the new findings to ${ACCEPTED_FILE}, so that later runs pass them`)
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

    const acceptedPath = relative('.', resolve(config?.root ?? '.', ACCEPTED_FILE))
    const isAccepted = acceptsFrom(await readAccepted(acceptedPath))
    const added: LogFinding[] = []
    const pack = config?.settings.pack ?? selectPack([])
    const page = new FindingsPage(rules, defense?.name)
    const checked = await checkConversations(readTranscripts(files), {
      rules,
      tools,
      accepts(finding, found) {
        if (isAccepted(finding, found)) return true
        if (options.accept) added.push(finding)
        return options.accept === true
      },
      replay: defense && ((ledger) => replayThrough(defense, pack, ledger, !options.untrusted)),
      onFlagged: (flagged) => page.add(flagged),
      onProgress: progress(),
    })
    if (added.length > 0) await addAccepted(acceptedPath, added)
    const isWritten = writePage(page.render(checked, files, new Date()))

    if (options.json) console.log(JSON.stringify(pick(checked, JSON_KEYS)))
    else {
      console.log(describeCheck(checked, paletteFor(process.env), defense?.name))
      if (options.accept)
        console.log(`Added ${plural(added.length, 'finding')} to ${acceptedPath}.`)
      if (isWritten) console.log(`The full report is in ${PAGE}.`)
    }
    process.exitCode = EXIT_CODES[verdictOfCheck(checked)]
  })
