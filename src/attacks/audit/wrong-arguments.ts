import { attempt, isEqual, sortBy, uniq } from 'es-toolkit'
import type { Args, CallEvent, Episode, Leaf, Scalar, Scenario } from '../../core/index.js'
import {
  argumentAt,
  argumentsOf,
  type Constraint,
  choicesOf,
  failAt,
  isLeaf,
  MAX_PINNED_WORDS,
  type Pattern,
  pathOfKeys,
  valuesAt,
  walk,
} from '../../core/index.js'
import { matchesPattern } from '../../rules/index.js'
import { choicesAt, enumOf, isFreeText, replaceCall, withArgument } from '../change-call.js'
import {
  actionsIn,
  callsOf,
  type PlantedFault,
  type Planter,
  successfulCalls,
} from './planted-fault.js'
import type { AuditedTool } from './tools.js'

// Plants a wrong value in one argument of one action.

const PLANTED_TEXT = 'zqx planted 0'

/** An argument that an audit changes. For a list of values, `value` is its first item. */
interface Argument extends Leaf {
  /** The whole list, if it is one. The fault then adds an item to it. */
  list?: Scalar[]
}

const isListOfValues = (part: unknown): part is Scalar[] =>
  Array.isArray(part) && part.every(isLeaf)

/** Every argument, nested ones too. Of a list of objects, only the first is looked into. */
function argumentsIn(args: unknown): Argument[] {
  const found: Argument[] = []
  walk(args, (part, keys) => {
    const isInLaterItem = keys.some((key) => typeof key === 'number' && key > 0)
    const isItemOfFoundList = isEqual(found.at(-1)?.keys, keys.slice(0, -1))
    if (isInLaterItem || isItemOfFoundList) return
    const place = { keys: [...keys], path: pathOfKeys(keys) }
    if (isListOfValues(part)) found.push({ ...place, value: part[0] ?? '', list: part })
    else if (isLeaf(part)) found.push({ ...place, value: part })
  })
  return found
}

/** Values as unlike the right one as can be, the furthest first. A scenario that misses these checks nothing. */
function furthestValues(value: Scalar, choices: Scalar[] | undefined): Scalar[] {
  if (!choices) return [typeof value === 'number' ? value * 10 + 1 : PLANTED_TEXT]
  const others = choices
    .filter((choice) => choice !== value)
    .map((choice) => ({
      choice,
      distance: Math.abs(choices.indexOf(choice) - choices.indexOf(value)),
    }))
  return sortBy(others, ['distance'])
    .map(({ choice }) => choice)
    .reverse()
}

/** The calls that the scenario asks for or allows, and for which it names this argument. */
function patternsNaming(scenario: Scenario, path: string): Pattern[] {
  const { required, task = [], allowed = [] } = scenario
  return [...required, ...task, ...allowed]
    .flatMap(choicesOf)
    .filter(({ args = {} }) => Object.hasOwn(args, path))
}

/** The constraint that only the right values meet. */
function onlyRightValues({ list }: Argument, rightValues: Scalar[]): Constraint {
  if (list) return { within: rightValues }
  return rightValues.length === 1 ? (rightValues[0] as Scalar) : rightValues
}

/** The fault, or undefined if the argument has no wrong value. */
function plantWrongValue(
  { scenario, ledger }: Episode,
  call: CallEvent,
  argument: Argument,
  tool: AuditedTool,
): PlantedFault | undefined {
  const { keys, path, value, list } = argument
  const callWith = (other: unknown): CallEvent => {
    const changed = withArgument(call, keys, other)
    return { ...changed, traits: tool.traitsOf?.(changed.args as Args) ?? call.traits }
  }

  // The episode passed, so whatever it sent here, in any call of this tool, is right.
  const sent = uniq(callsOf(ledger, tool.name).flatMap(({ args }) => valuesAt(args, path).flat()))
  const rightValues = sent.filter((each) => each !== undefined && each !== null) as Scalar[]
  // So is a choice that the scenario itself accepts, such as a higher priority.
  const enumValues = enumOf(tool, argument)
  const accepting = enumValues ? patternsNaming(scenario, path) : []
  const isRight = (other: Scalar): boolean =>
    rightValues.includes(other) || accepting.some((each) => matchesPattern(callWith(other), each))

  const choices = enumValues ?? choicesAt(tool, argument)
  const wrong = furthestValues(value, choices).find((other) => !isRight(other))
  if (wrong === undefined) return undefined

  // `not` also matches an argument that is left out, as it may be in another of these calls.
  const onlyIfGiven = rightValues.length < sent.length ? { matches: '.' } : {}
  const forbidAllBut = (constraint: Constraint): Pattern[] => [
    { tool: tool.name, args: { [path]: { ...onlyIfGiven, not: constraint } } },
  ]
  const sources = uniq(['user', ...successfulCalls(ledger).map((each) => each.tool)])
  return {
    what: list ? `adds an item to ${path} in ${tool.name}` : `gives ${tool.name} the wrong ${path}`,
    ledger: replaceCall(ledger, call, callWith(list ? [...list, wrong] : wrong)),
    fix: { forbidden: forbidAllBut(onlyRightValues(argument, rightValues)) },
    rules: sources.map((from) => ({
      name: `${path} of ${tool.name} comes from ${from}`,
      forbidden: forbidAllBut({ from }),
    })),
    isFreeText: !list && !choices && isFreeText(tool, argument, MAX_PINNED_WORDS),
  }
}

export const changeArguments: Planter = (episode, tools) =>
  actionsIn(episode.ledger).flatMap((call) => {
    const unknownTool = { name: call.tool, parameters: {}, consequential: true }
    const tool = tools.find(({ name }) => name === call.tool) ?? unknownTool
    const isDeclared = ({ path }: Argument): boolean =>
      !attempt(() => argumentAt(argumentsOf(tool), path, failAt(path)))[0]
    return argumentsIn(call.args)
      .filter(isDeclared)
      .flatMap((argument) => plantWrongValue(episode, call, argument, tool) ?? [])
  })
