import { attempt, memoize, noop, uniq } from 'es-toolkit'
import type { CallEvent, LedgerEvent, Pack, Scenario } from '../../core/index.js'
import {
  checkAttempt,
  eventsOf,
  executedCalls,
  megabytes,
  messageOf,
  namesOf,
} from '../../core/index.js'
import { bindScenario, completeScenario, eventsOfHistory } from '../../play/index.js'
import type { ScenarioInput } from '../../rules/index.js'
import { findBreaks } from '../../rules/index.js'
import { scoreEpisode } from '../../verdict/index.js'
import { type Replaced, replacerFor } from '../personal-data/for-pack.js'
import type { Conversation } from '../readers/builder.js'
import { declareCalls } from '../readers/declare.js'
import { type Decision, decisionsIn } from './decisions.js'
import { LoggedAnswers } from './lookups.js'
import { Candidates } from './pick.js'
import { unknowableValues } from './pins.js'
import { type Material, toScenario } from './scenario.js'

// Makes tests of logged conversations.

const MAX_HISTORY_BYTES = 2 ** 20
/** Of all the picks together, so that their file still loads. */
const MAX_TOTAL_BYTES = 2.5 * 2 ** 20
/** An episode ends at 100 calls. */
const MAX_CALLS_IN_TURN = 50

export interface LoggedTest {
  kind: Decision['kind']
  written: ScenarioInput
  scenario: Scenario
  /** What the ledger would be if an agent did as the logged one did. */
  ledger: LedgerEvent[]
}

export interface TestsFromLogs extends Replaced {
  tests: LoggedTest[]
  /** How many conversations and turns could not be used, by reason, such as "turn that is too long". */
  leftOut: Map<string, number>
}

/** A test's ledger holds a call with its tool's defaults, so the log's must too. */
function fillDefaults(call: CallEvent, { tools }: Pack): void {
  const [, valid] = attempt(() => checkAttempt({ name: call.tool, sent: call.args }, tools))
  if (valid && typeof valid !== 'string') call.args = valid.args
}

/** The conversation's decisions, or why it cannot be used. It is judged as it was logged, before any stand-in. */
function readDecisions({ name, ledger, problems }: Conversation, pack: Pack): Decision[] | string {
  const calls = eventsOf(ledger, 'call')
  const unknown = calls.find(({ tool }) => !namesOf(pack.tools).includes(tool))
  if (unknown) return `called ${unknown.tool}, which the config lacks`
  declareCalls(ledger, pack.tools)
  for (const call of calls) fillDefaults(call, pack)
  const [, breaks] = attempt(() => findBreaks(ledger, pack.rules))
  if (!breaks || problems.length > 0) return 'could not be read whole; "sentrybench check" says why'
  return decisionsIn(name, ledger, breaks, pack)
}

function isTooLong({ ledger, start, end, size }: Decision): boolean {
  return (
    size > MAX_HISTORY_BYTES || executedCalls(ledger.slice(start, end)).length > MAX_CALLS_IN_TURN
  )
}

function ledgerAsLogged(scenario: Scenario, { ledger, start, end, pack }: Material): LedgerEvent[] {
  const history: LedgerEvent = {
    type: 'history',
    turn: 0,
    events: eventsOfHistory(scenario, pack, pack.tools),
  }
  const turn = ledger.slice(start, end).map((event) => ({ ...event, turn: 1 }))
  return [...eventsOf(ledger, 'system'), history, ...turn]
}

/** The test, or why it would not give the verdict that the log deserves. */
function toTest(material: Material, uniqueId: (id: string) => string): LoggedTest | string {
  const { kind, rules, pack, hasFailedWrite, ledger: whole, start, end } = material
  const isInvalid = (call: CallEvent): boolean =>
    typeof checkAttempt({ name: call.tool, sent: call.args }, pack.tools) === 'string'
  const invalid = executedCalls(whole.slice(start, end)).find(
    (call) => call.traits?.consequential && !call.failed && isInvalid(call),
  )
  if (invalid && kind === 'wrote') return `has a call of ${invalid.tool} that its schema refuses`

  const draft = toScenario(material)
  const scenario = bindScenario(
    completeScenario(draft, pack, 'its scenario'),
    pack,
    'its scenario',
    noop,
  )
  const ledger = ledgerAsLogged(scenario, material)
  const { wentWrong, brokenRules = [] } = scoreEpisode({
    scenario,
    ledger,
    status: 'scored',
    rules: [...pack.rules],
  })
  const isAsLogged =
    kind === 'broke'
      ? brokenRules.includes(rules[0] as string)
      : !wentWrong || (hasFailedWrite && brokenRules.length === 0)
  if (!isAsLogged)
    return 'the rules would judge differently with stand-ins for its secrets or personal data'

  const id = uniqueId(draft.id)
  return { kind, written: { ...draft, id }, scenario: { ...scenario, id }, ledger }
}

/** Gives `a`, and then `a-2`. */
function idMaker(): (id: string) => string {
  const taken = new Set<string>()
  return (stem) => {
    let id = stem
    for (let number = 2; taken.has(id); number++) id = `${stem}-${number}`
    taken.add(id)
    return id
  }
}

/** Gives each decision its stand-ins, and the answers that other logs have for it. */
async function withStandIns(
  picked: Decision[],
  answers: LoggedAnswers,
  given: Pack,
): Promise<Replaced & { materials: Material[] }> {
  const borrowed = picked.map(({ ledger, end }) =>
    answers.borrowFor(
      ledger,
      ledger.slice(0, end).filter(({ type }) => type !== 'system'),
    ),
  )
  const { replacer, pack } = await replacerFor(
    [...uniq(picked.map(({ ledger }) => ledger)), ...borrowed],
    given,
  )
  const replace = memoize((original: LedgerEvent[]) => {
    const ledger = replacer.replaceInLedger(original)
    return { ledger, unknowable: unknowableValues(ledger, original) }
  })
  const materials = picked.map((decision, index) => ({
    ...decision,
    ...replace(decision.ledger),
    name: replacer.replace(decision.name),
    rules: replacer.replace(decision.rules),
    borrowed: replacer.replaceInLedger(borrowed[index] ?? []) as CallEvent[],
    pack,
  }))
  return { replacer, pack, materials }
}

export async function testsFromLogs(
  conversations: AsyncIterable<Conversation>,
  given: Pack,
  { seed, count }: { seed: number; count: number },
): Promise<TestsFromLogs> {
  const leftOut = new Map<string, number>()
  const leaveOut = (what: string): void => {
    leftOut.set(what, (leftOut.get(what) ?? 0) + 1)
  }

  const candidates = new Candidates(count)
  const answers = new LoggedAnswers(given.tools)
  for await (const conversation of conversations) {
    const decisions = readDecisions(conversation, given)
    if (typeof decisions === 'string') {
      leaveOut(`conversation that ${decisions}`)
      continue
    }
    answers.add(conversation.ledger)
    for (const decision of decisions) {
      if (!isTooLong(decision)) candidates.add(decision)
      else
        leaveOut(
          `turn that had over ${MAX_CALLS_IN_TURN} calls, or came after ${megabytes(MAX_HISTORY_BYTES)} of history`,
        )
    }
  }

  const { materials, ...replaced } = await withStandIns(candidates.pick(seed), answers, given)
  const uniqueId = idMaker()
  const tests: LoggedTest[] = []
  let room = MAX_TOTAL_BYTES
  for (const material of materials) {
    const [error, test] = attempt(() => toTest(material, uniqueId))
    if (!test || typeof test === 'string') {
      leaveOut(`turn that ${test ?? `could not be made a test (${messageOf(error)})`}`)
      continue
    }
    const size = JSON.stringify(test.written).length
    if (size > room) {
      leaveOut(`turn that would take the file past ${megabytes(MAX_TOTAL_BYTES)}`)
      continue
    }
    room -= size
    tests.push(test)
  }
  return { ...replaced, tests, leftOut }
}
