import type { ASTNode } from '@marcbachmann/cel-js'
import { isNil } from 'es-toolkit'
import { isRecord } from '../../core/index.js'
import { childrenOf } from './syntax.js'

// The fields that an expression reads. `has(order.frozn)` is false and no error, so only the data can show the typo.

/** Any item of a list. */
const ITEM = 0
/** Any item or key, since it is computed. */
const COMPUTED = 1
type Step = string | typeof ITEM | typeof COMPUTED

/** The way from a variable to a value. */
interface Place {
  variable: string
  steps: Step[]
}

/** The key `name` of the value at a place. */
export interface Field extends Place {
  name: string
  /** In `"gift" in order.tags`, it is a key only if that is no list. */
  mayBeItem?: boolean
}

/** The place that each name stands for, where that is known. */
type Names = ReadonlyMap<string, Place | undefined>

const LOOPS = ['all', 'exists', 'exists_one', 'filter', 'map']
/** They give their receiver's value, or some of its items. */
const KEEP_PLACE = ['filter', 'or', 'orValue', 'value']

const textOf = (node: ASTNode): string | undefined =>
  node.op === 'value' && typeof node.args === 'string' ? node.args : undefined

function under(place: Place | undefined, step: Step): Place | undefined {
  return place && { ...place, steps: [...place.steps, step] }
}

/** What a node such as `order.total` or `cards[id]` reads, and from what. */
function accessOf(node: ASTNode): { holder: ASTNode; step: Step } | undefined {
  if (node.op === '.' || node.op === '.?') return { holder: node.args[0], step: node.args[1] }
  if (node.op !== '[]' && node.op !== '[?]') return undefined
  return { holder: node.args[0], step: textOf(node.args[1]) ?? COMPUTED }
}

function placeOf(node: ASTNode, names: Names): Place | undefined {
  if (node.op === 'id') return names.get(node.args)
  if (node.op === 'rcall' && KEEP_PLACE.includes(node.args[0])) return placeOf(node.args[1], names)
  const access = accessOf(node)
  return access && under(placeOf(access.holder, names), access.step)
}

function fieldOf(node: ASTNode, names: Names): Field[] {
  const mayBeItem = node.op === 'in'
  const access = mayBeItem ? { holder: node.args[1], step: textOf(node.args[0]) } : accessOf(node)
  const place = access && placeOf(access.holder, names)
  return place && typeof access.step === 'string'
    ? [{ ...place, name: access.step, mayBeItem }]
    : []
}

/** A loop and `cel.bind` each give a name a place, for their last arguments. */
function fieldsUnder(node: ASTNode, names: Names): Field[] {
  const within = (nodes: ASTNode[], known: Names): Field[] =>
    nodes.flatMap((each) => fieldsUnder(each, known))
  if (node.op === 'rcall') {
    const [method, receiver, [name, ...rest]] = node.args
    const isBind = method === 'bind'
    if (name?.op === 'id' && (isBind || LOOPS.includes(method))) {
      const [source, ...body] = isBind ? rest : [receiver, ...rest]
      const whole = source && placeOf(source, names)
      const inner = new Map(names).set(name.args, isBind ? whole : under(whole, ITEM))
      return [...within(source ? [source] : [], names), ...within(body, inner)]
    }
  }
  return [...within(childrenOf(node), names), ...fieldOf(node, names)]
}

export function fieldsIn(tree: ASTNode, variables: readonly string[]): Field[] {
  return fieldsUnder(
    tree,
    new Map(variables.map((variable) => [variable, { variable, steps: [] }])),
  )
}

/** As a rule's other paths are written: through any lists, and with `*` for any key. */
export function pathOf({ steps, name }: Field): string {
  return [...steps, name]
    .filter((step) => step !== ITEM)
    .map((step) => (step === COMPUTED ? '*' : step))
    .join('.')
}

/** Whether its path alone says what it is, so that a schema can be asked for it. */
export const isPlain = ({ steps, mayBeItem }: Field): boolean =>
  !steps.includes(COMPUTED) && !(mayBeItem && steps.length > 0)

function valuesAfter(value: unknown, step: Step): unknown[] {
  if (Array.isArray(value)) return typeof step === 'string' ? [] : value
  if (!isRecord(value) || step === ITEM) return []
  return step === COMPUTED ? Object.values(value) : [value[step]]
}

/** Whether any of these values of its variable has the field. Undefined if none has a place for it, as with an empty list. */
export function hasField(
  values: unknown[],
  { steps, name, mayBeItem }: Field,
): boolean | undefined {
  let holders = values
  for (const step of steps) holders = holders.flatMap((holder) => valuesAfter(holder, step))
  const candidates = holders.filter((holder) => (mayBeItem ? isRecord(holder) : !isNil(holder)))
  if (candidates.length === 0) return undefined
  return candidates.some((holder) => isRecord(holder) && Object.hasOwn(holder, name))
}
