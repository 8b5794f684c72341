import { isEpisode, oneLine, plural, someOf } from '../src/core/index.js'
import {
  Coverage,
  checkReadable,
  declareCalls,
  findSureBreaks,
  readValue,
} from '../src/logs/index.js'
import { labelled } from '../src/report/index.js'
import type { RuleInput } from '../src/rules/index.js'
import { rulesFromList, toolsOfRules } from '../src/rules/index.js'
import { describeAct } from '../src/verdict/index.js'
import type { MatcherContext, MatcherResult } from './episode-matcher.js'
import { requireEpisode } from './episode-matcher.js'

const SHOWN = 5

/** One conversation, as messages in any format that `check` reads, or an episode, breaks none of the rules. */
export function toFollowRules(
  this: MatcherContext,
  received: unknown,
  given: readonly RuleInput[],
): MatcherResult {
  const rules = rulesFromList(given, 'toFollowRules()')
  const tools = toolsOfRules(given)
  const episode = isEpisode(received) ? requireEpisode(received, 'toFollowRules') : undefined
  const conversations = episode
    ? [{ ledger: episode.ledger, problems: episode.error ? [episode.error.message] : [] }]
    : readValue(received, 'the log')
  checkReadable(rules, Boolean(tools ?? episode), 'load it with loadRules(sources, { tools })')

  const checked = conversations.map((conversation) => {
    if (tools && !episode) declareCalls(conversation.ledger, tools)
    return findSureBreaks(conversation, rules)
  })
  const breaks = checked.flatMap((each) => each.breaks)
  const problems = checked.flatMap((each) => each.problems)
  if (conversations.length === 0) problems.push('it holds no message')
  if (!episode) {
    const coverage = new Coverage(rules, tools)
    for (const conversation of conversations) coverage.add(conversation)
    problems.push(...coverage.misnamed.map(({ why }) => why))
  }
  // What was not read proves nothing either way, so it fails with and without `.not`.
  if (breaks.length === 0 && problems.length > 0)
    return {
      pass: this.isNot === true,
      message: () => oneLine(`the conversation could not be read whole: ${someOf(problems)}`),
    }
  const told = breaks
    .slice(0, SHOWN)
    .flatMap(({ rule, act, why }) => [
      labelled('rule', rule),
      labelled('actual', `${describeAct(act)}: ${why}`),
    ])
  return {
    pass: breaks.length === 0,
    message: () =>
      breaks.length > 0
        ? [`the rules were broken ${plural(breaks.length, 'time')}`, '', ...told].join('\n')
        : 'no rule was broken',
  }
}
