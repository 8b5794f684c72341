import { gzipSync } from 'node:zlib'
import { truncate } from 'es-toolkit/compat'
import { hideInOutput } from '../../agents/index.js'
import type { LedgerEvent } from '../../core/index.js'
import { sha256 } from '../../core/index.js'
import type { FindingsData, ListedFinding, Step } from '../../report/index.js'
import { stepsOf } from '../../report/index.js'
import type { Flagged } from './check.js'

// Keeps what the page shows of the findings, within a fixed room.

/** The page lists so many findings, and holds transcripts of so many characters. Each rule has an equal share of both. */
const MAX_FINDINGS = 60_000
const MAX_CHARACTERS = 10_000_000
const MAX_STEP_LENGTH = 2000
/** For a finding's own call, and for the results that decide it. */
const MAX_DECISIVE_LENGTH = 20_000

export const REPLY = '(a reply)'

/** A log does not say whom to trust, and it may not say how a call ended. */
function tagOf(event: LedgerEvent, step: Step): string | undefined {
  if (event.type === 'message') return event.outsider ? "not the user's" : undefined
  const isUnclear = event.type === 'call' && event.unclear && step.kind === 'call'
  return isUnclear ? 'may not have worked' : step.tag
}

function transcriptOf(
  ledger: LedgerEvent[],
  decisive: Set<LedgerEvent>,
): { steps: Step[]; indexOf: Map<LedgerEvent, number> } {
  const steps: Step[] = []
  const indexOf = new Map<LedgerEvent, number>()
  for (const event of ledger) {
    indexOf.set(event, steps.length)
    const length = decisive.has(event) ? MAX_DECISIVE_LENGTH : MAX_STEP_LENGTH
    for (const step of stepsOf({ ledger: [event] })) {
      const { turn, kind, speaker } = step
      const text =
        step.text.length > length
          ? truncate(step.text.slice(0, 2 * length), { length, omission: '... (cut)' })
          : step.text
      steps.push({ turn, kind, speaker, text, tag: tagOf(event, step) })
    }
  }
  return { steps, indexOf }
}

interface Found {
  listed: ListedFinding
  act: LedgerEvent
  evidence: LedgerEvent[]
}

function foundIn({ findings, stops }: Flagged, defense: string): Found[] {
  const ofRules = findings.map(({ finding, found, isAccepted }): Found => {
    const { unchecked, tool, ...rest } = finding
    const state = unchecked ? 'unchecked' : 'broken'
    const listed = { ...rest, tool: tool ?? REPLY, state: isAccepted ? 'accepted' : state } as const
    return { listed, act: found.act, evidence: found.evidence ?? [] }
  })
  const ofDefense = stops.map(({ stop, stopped }, index): Found => {
    const id = sha256(`${stop.place} ${stop.conversation} ${index}`).slice(0, 12)
    return {
      listed: { ...stop, id, rule: defense, state: 'stopped' },
      act: stopped.call,
      evidence: [],
    }
  })
  return [...ofRules, ...ofDefense]
}

/** Adds an item to a JSON list, and returns its size. */
function addItem(list: Uint8Array[], item: unknown): number {
  const text = (list.length > 0 ? ',' : '') + hideInOutput(JSON.stringify(item))
  // A small Buffer would keep 8 KB of Node's shared pool alive.
  const bytes = new TextEncoder().encode(text)
  list.push(bytes)
  return bytes.length
}

export class PageData {
  /** The rules, tools and states that some listed finding has. */
  readonly present = {
    rule: new Set<string>(),
    tool: new Set<string>(),
    state: new Set<ListedFinding['state']>(),
  }
  /** Some findings are listed without their conversations. */
  isAbridged = false
  /** How many findings there was no room for. */
  leftOut = 0
  // As bytes of JSON, they take far less memory.
  readonly #findings: Uint8Array[] = []
  readonly #transcripts: Uint8Array[] = []
  readonly #used = new Map<string, { findings: number; characters: number }>()
  readonly #ids = new Map<string, number>()

  /** `groups` is the number of rules, and one more for a defense. */
  constructor(
    private readonly groups: number,
    private readonly defense = '',
  ) {}

  /** Accepted findings have a room of their own, so that they never push out a new one. */
  #usedBy({ rule, state }: ListedFinding): { findings: number; characters: number } {
    const key = `${state === 'accepted'} ${rule}`
    const used = this.#used.get(key) ?? { findings: 0, characters: 0 }
    this.#used.set(key, used)
    return used
  }

  add(flagged: Flagged): void {
    const all = foundIn(flagged, this.defense)
    const kept = all.filter(
      ({ listed }) => this.#usedBy(listed).findings < MAX_FINDINGS / this.groups,
    )
    this.leftOut += all.length - kept.length
    for (const { listed } of kept) {
      this.#usedBy(listed).findings++
      // A conversation that is logged twice has its findings twice, and each needs an address.
      const copies = (this.#ids.get(listed.id) ?? 0) + 1
      this.#ids.set(listed.id, copies)
      if (copies > 1) listed.id += `-${copies}`
      this.present.rule.add(listed.rule)
      this.present.tool.add(listed.tool)
      this.present.state.add(listed.state)
    }
    const room = kept
      .map(({ listed }) => this.#usedBy(listed))
      .find(({ characters }) => characters < MAX_CHARACTERS / this.groups)
    if (room) room.characters += this.#addTranscript(flagged.conversation.ledger, kept)
    else if (kept.length > 0) this.isAbridged = true
    for (const { listed } of kept) addItem(this.#findings, listed)
  }

  /** A gzipped `FindingsData`. As base64, no text in it can be read as markup. */
  pack(rules: FindingsData['rules']): string {
    const json = Buffer.concat([
      Buffer.from(`{"rules":${hideInOutput(JSON.stringify(rules))},"findings":[`),
      ...this.#findings,
      Buffer.from('],"transcripts":['),
      ...this.#transcripts,
      Buffer.from(']}'),
    ])
    return gzipSync(json).toString('base64')
  }

  /** Returns its length. */
  #addTranscript(ledger: LedgerEvent[], kept: Found[]): number {
    const { steps, indexOf } = transcriptOf(
      ledger,
      new Set(kept.flatMap(({ act, evidence }) => [act, ...evidence])),
    )
    for (const { listed, act, evidence } of kept) {
      listed.transcript = this.#transcripts.length
      listed.step = indexOf.get(act)
      listed.evidence = evidence.flatMap((call) => indexOf.get(call) ?? [])
    }
    return addItem(this.#transcripts, steps)
  }
}
