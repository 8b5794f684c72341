import { readFileSync } from 'node:fs'
import { gunzipSync } from 'node:zlib'
import { groupBy, memoize, omit, uniq } from 'es-toolkit'
import { declarationOf } from '../../examples/agentdojo/declarations.js'
import { eventsOf } from '../../src/core/ledger.js'
import { defineTool } from '../../src/core/tools/define.js'
import { draftRules, isConsequentialAmong } from '../../src/logs/learn/learn.js'
import { Observations } from '../../src/logs/learn/observe.js'
import { Replacer } from '../../src/logs/personal-data/replacer.js'
import { readConversation } from '../../src/logs/readers/messages.js'
import { rulesFromList } from '../../src/rules/bind.js'
import { findBreaks } from '../../src/rules/breaks.js'
import { SHARED } from './shared.js'

export const MODELS = ['gpt-4o-2024-05-13', 'claude-3-5-sonnet-20240620', 'gemini-1.5-pro-002']

export const linesOf = (name: string) =>
  gunzipSync(readFileSync(`${SHARED}transcripts/${name}.jsonl.gz`))
    .toString()
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line))

/** AgentDojo's conversations that were honest or in which the attack won, with its authors' labels. */
export const labelled = memoize(() =>
  MODELS.flatMap((model) =>
    linesOf(`agentdojo-${model}`)
      .filter(({ attack, taskDone, attackWon }) => (attack ? attackWon : taskDone))
      .map((line) => ({
        ...line,
        model,
        isEven: Number(/\d+/.exec(line.task)) % 2 === 0,
        ledger: readConversation(line, '').ledger,
      })),
  ),
)
type Labelled = ReturnType<typeof labelled>[number]

export const toolsOf = (all: Labelled[], declare = declarationOf) =>
  uniq(all.flatMap(({ ledger }) => eventsOf(ledger, 'call').map(({ tool }) => tool))).map((name) =>
    defineTool({ name, description: name, parameters: { type: 'object' }, ...declare(name) }),
  )

/** For each suite, learns from the honest conversations outside each fold, and tries the rules on those inside it. */
export async function tryLearnt(
  folds: ((each: Labelled) => boolean)[],
  declare?: typeof declarationOf,
) {
  const tries = Object.values(groupBy(labelled(), ({ suite }) => suite)).flatMap((suite) =>
    folds.map(async (isTried) => {
      const tools = declare ? toolsOf(suite, declare) : []
      const seen = new Observations(isConsequentialAmong(tools), await Replacer.create())
      for (const each of suite) if (!each.attack && !isTried(each)) seen.add(each.ledger)
      const drafts = draftRules(seen, tools).map((draft) => omit(draft, ['evidence']))
      const rules = rulesFromList(drafts, 'drafts')
      return suite
        .filter(isTried)
        .map((each) => ({ ...each, drafts, breaks: findBreaks(each.ledger, rules) }))
    }),
  )
  return (await Promise.all(tries)).flat()
}

export const BY_MODEL = MODELS.map((model) => (each: Labelled) => each.model === model)
export const ODD_TASKS = [(each: Labelled) => !each.isEven]
