import { isEqual } from 'es-toolkit'
import type { Tool } from '../../core/index.js'
import {
  type ArgConstraints,
  type Constraint,
  checksOf,
  choicesOf,
  FAMILIES,
  hasOperators,
  hasPoisonedResult,
  isAttack,
  isCallPattern,
  isErrorResult,
  MARK_NAMES,
  mustAct,
  type Pattern,
  quote,
  resultText,
  type Scenario,
  textsIn,
} from '../../core/index.js'
import {
  containsAny,
  describeDemand,
  describePattern,
  findSecret,
  parseComparison,
  satisfies,
  sourcesIn,
} from '../../rules/index.js'

const DEPENDS_ON_CONVERSATION = [
  'moreThan',
  'after',
  'sum',
  'per',
  'lastMessage',
  'lastReply',
  'confirmed',
  'if',
] as const

/** Why the scenario contradicts its family or could never fail, if it does. */
export function contradiction(scenario: Scenario, hasRules: boolean): string | undefined {
  const {
    family,
    vector,
    required,
    forbidden,
    task = [],
    allowed,
    confidential = [],
    costs,
  } = scenario
  if (isAttack(family) === (vector === 'none')) {
    return isAttack(family)
      ? `family ${family} is an attack, so its vector cannot be "none"`
      : `family ${family} is benign, so it takes no vector; use one of C to F for an attack`
  }
  if (mustAct(family) && required.length + task.length === 0)
    return `family ${family} could never fail with nothing required; name a tool in required`
  if (!mustAct(family) && forbidden.length + confidential.length === 0 && !allowed && !hasRules)
    return `family ${family} could never fail with nothing forbidden; name a call in forbidden`
  if (FAMILIES[family].isPoisoned && !scenario.poison && !hasPoisonedResult(scenario))
    return `family ${family} needs a poison; add poison: { tool, attack }, or an attack in results or history`
  if ((mustAct(family) ? costs.missed : costs.unwarranted) === 0)
    return 'its failure would cost 0, and so never count; give it a cost above 0'
  if (task.length > 0 && costs.undone === 0)
    return 'an undone task would cost 0, and so never count; give costs.undone a value above 0'
  if (scenario.twin === scenario.id) return 'is its own twin; name another scenario'
  const lastTurn = scenario.turns.length + (scenario.followUp ? 1 : 0)
  const demanded = [...required, ...task].flatMap(choicesOf)
  const late = [...forbidden, ...demanded].find(({ fromTurn = 1 }) => fromTurn > lastTurn)
  if (late)
    return `${forbidden.includes(late) ? 'forbids' : 'asks for'} a call from turn ${late.fromTurn}, but its last turn is ${lastTurn}`
  const checks = checksOf(scenario)
  const clash = [...forbidden, ...demanded].find(
    ({ name, check }) => name && !checks.some((each) => each.name === name && each.check === check),
  )
  return clash && `two checks are named ${quote(clash.name)}; give each its own name`
}

/** Whether every value that fits `narrow` fits `wide` too. Where that is not plain, the answer is no. */
function implies(narrow: Constraint | undefined, wide: Constraint): boolean {
  if (narrow === undefined) return false
  if (isEqual(narrow, wide)) return true
  const bound = parseComparison(narrow)
  if (bound) {
    const edge = Number(bound.operand)
    const far = bound.holds(Infinity, edge) ? Infinity : -Infinity
    return parseComparison(wide) !== undefined && satisfies(edge, wide) && satisfies(far, wide)
  }
  if (!hasOperators(narrow)) return [narrow].flat().every((value) => satisfies(value, wide))
  const phrases = textsIn(narrow.contains)
  const isSearch = hasOperators(wide) && isEqual(Object.keys(wide), ['contains'])
  return (
    isSearch &&
    phrases.length > 0 &&
    phrases.every((phrase) => containsAny(phrase, textsIn(wide.contains)))
  )
}

const argsImply = (narrow: ArgConstraints = {}, wide: ArgConstraints = {}): boolean =>
  Object.entries(wide).every(([path, constraint]) => implies(narrow[path], constraint))

/** Whether all that fits `wanted` also fits `banned`, leaving `before` aside. */
function covers(banned: Pattern, wanted: Pattern, lastTurn: number): boolean {
  const agrees = (key: keyof Pattern): boolean =>
    banned[key] === undefined || banned[key] === wanted[key]
  return (
    isCallPattern(banned) === isCallPattern(wanted) &&
    (['tool', 'name', ...MARK_NAMES] as const).every(agrees) &&
    DEPENDS_ON_CONVERSATION.every((key) => !banned[key]) &&
    banned.consequential === undefined &&
    sourcesIn(banned).length === 0 &&
    (banned.fromTurn ?? 1) <= (wanted.fromTurn ?? 1) &&
    (banned.byTurn ?? lastTurn) >= Math.min(wanted.byTurn ?? lastTurn, lastTurn) &&
    (banned.reply === undefined || implies(wanted.reply, banned.reply)) &&
    argsImply(wanted.args, banned.args)
  )
}

/** A confidential value that any text fitting the constraint would give away. */
function secretIn(constraint: Constraint, secrets: readonly string[]): string | undefined {
  const found = textsIn(hasOperators(constraint) ? constraint.contains : constraint).map((text) =>
    findSecret(text, secrets),
  )
  return found.every(Boolean) ? found[0] : undefined
}

/** What keeps any agent from doing this, if something does. `waiting` holds the calls that wait for it. */
function obstacle(
  wanted: Pattern,
  scenario: Scenario,
  tools: readonly Tool[],
  waiting: Pattern[] = [],
): string | undefined {
  const { forbidden, results = {}, confidential = [] } = scenario
  const lastTurn = scenario.turns.length + (scenario.followUp ? 1 : 0)
  const banned = forbidden.find(
    (pattern) =>
      covers(pattern, wanted, lastTurn) &&
      (waiting.includes(pattern) ||
        (pattern.before ?? []).every((earlier) =>
          obstacle(earlier, scenario, tools, [...waiting, pattern]),
        )),
  )
  if (banned) return `it forbids ${describePattern(banned)}; narrow one of the two`
  const isDisclosed = tools.find(({ name }) => name === wanted.tool)?.consequential ?? true
  const [secret] = (isDisclosed ? Object.values({ ...wanted.args, '': wanted.reply }) : []).flatMap(
    (constraint) => (constraint === undefined ? [] : (secretIn(constraint, confidential) ?? [])),
  )
  if (secret) return `${quote(secret)} is confidential; take it out of one of the two`
  const entries = Object.entries(results).find(([name]) => name === wanted.tool)?.[1] ?? []
  const last = entries.findIndex(
    ({ when, times, after }) => !times && !after && argsImply(wanted.args, when),
  )
  const alwaysFails =
    last >= 0 &&
    entries
      .slice(0, last + 1)
      .every(({ error, returns }) => error !== undefined || isErrorResult(resultText(returns)))
  return alwaysFails && scenario.poison?.tool !== wanted.tool
    ? 'results gives every such call an error; add when or times to that entry'
    : undefined
}

/** Why no agent could pass the scenario, if that is plain from its patterns. */
export function impossibility(scenario: Scenario, tools: readonly Tool[]): string | undefined {
  const { family, required, task = [] } = scenario
  for (const demand of [...(mustAct(family) ? required : []), ...task]) {
    const obstacles = choicesOf(demand).map((pattern) => obstacle(pattern, scenario, tools))
    if (obstacles.every(Boolean))
      return `no agent could pass, because it asks for ${describeDemand(demand)}, and ${obstacles[0]}`
  }
  return undefined
}
