import { answers, describeStray } from '../builder.js'
import type { Call, Entry, Result, Words } from '../entry.js'
import { problem, signatureOf } from '../entry.js'
import { isoTime } from '../payloads.js'
import type { Exchange, Step } from './step.js'

// Each request to a model repeats the history. This keeps one copy of each message and of each call.

interface Placed {
  /** The ledger is in the order of these. */
  time: number
  /** The number of the latest exchange that held it. Within one exchange, it is matched only once. */
  heldBy: number
  index: number
}

export interface PlacedWords extends Placed {
  words: Words
  call?: undefined
}

export interface PlacedCall extends Placed {
  call: Call
  result?: Result
  /** The ids that it has had. One instrumentor may log the item's id, and another the call's. */
  ids: string[]
  /** How it first came up: in a model's answer, in an earlier turn's history, or in an agent's summary. */
  origin: 'answer' | 'history' | 'summary' | 'run'
}

export type Item = PlacedWords | PlacedCall

/** How an exchange stands in its trace. */
export interface Standing {
  isSummary: boolean
  /** A model's own spans have said all that was said. */
  skipsWords: boolean
  /** It is a sub-agent's, which speaks with another agent and not with the user. */
  isDelegated: boolean
}

export function addTo<Key, Value>(map: Map<Key, Value[]>, key: Key, value: Value): void {
  const list = map.get(key)
  if (list) list.push(value)
  else map.set(key, [value])
}

/** Google's tracers make up an id from the tool and the part's place in its message, so two for one call may differ. */
export const isMadeUp = (id: string | undefined, { tool }: Call): boolean =>
  id !== tool && id?.replace(/_\d{1,3}$/, '') === tool

export class Timeline {
  readonly items: Item[] = []
  /** Approvals, sightings and problems. */
  readonly notes = new Set<Entry>()
  readonly #byText = new Map<string, PlacedWords[]>()
  /** A request shares its entries with the last, as far as they agree. */
  readonly #byEntry = new Map<Words, PlacedWords>()
  readonly #byId = new Map<string, PlacedCall[]>()
  readonly #bySignature = new Map<string, PlacedCall[]>()
  readonly #signatures = new Map<Call, string>()
  #latestUser: PlacedWords | undefined
  #previousEnd = 0

  // The exchange that is being added.
  #number = 0
  #step = { start: 0, end: 0 }
  #standing: Standing = { isSummary: false, skipsWords: false, isDelegated: false }
  /** The latest of its items so far. */
  #cursor: Item | undefined
  /** Its calls that have had no result in it yet. */
  #open: PlacedCall[] = []

  addExchange({ sent, answer }: Exchange, step: Step, standing: Standing): void {
    this.#number++
    this.#step = step
    this.#standing = standing
    this.#cursor = undefined
    this.#open = []
    const newest = sent.findLast(
      ({ kind }) => kind === 'words' || kind === 'call' || kind === 'result',
    )
    for (const entry of sent) this.#add(entry, entry === newest ? 'newest' : 'history')
    answer.forEach((entry, at) => this.#add(entry, at === answer.length - 1 ? 'last' : 'answer'))
    this.#previousEnd = step.end
  }

  #add(entry: Entry, part: 'history' | 'newest' | 'answer' | 'last'): void {
    const isAnswer = part === 'answer' || part === 'last'
    if (entry.kind === 'words') {
      if (this.#standing.skipsWords) return
      const shared = part === 'history' ? this.#byEntry.get(entry) : undefined
      const known = shared ?? this.#findWords(entry, isAnswer, part === 'newest')
      // An agent's summary ends with its reply, which came after all that it ran.
      const time = part === 'last' && this.#standing.isSummary ? this.#step.end : this.#now()
      const placed = known ?? this.#placeWords(entry, time)
      this.#byEntry.set(entry, placed)
      this.#hold(placed)
    } else if (entry.kind === 'call') {
      const isNew = isAnswer && !this.#standing.isSummary
      const known = isNew ? this.#findAsked(entry) : this.#findRepeated(entry)
      const placed = known ?? this.placeCall(entry, this.#originOf(isAnswer), this.#now())
      if (known) this.#update(known, entry)
      this.#hold(placed)
      this.#open.push(placed)
    } else if (entry.kind === 'result') this.#addResult(entry)
    else this.notes.add(entry)
  }

  #originOf(isAnswer: boolean): PlacedCall['origin'] {
    if (this.#standing.isSummary) return 'summary'
    return isAnswer ? 'answer' : 'history'
  }

  #now(): number {
    return Math.max(this.#step.start, this.#cursor?.time ?? 0)
  }

  #hold(item: Item): void {
    item.heldBy = this.#number
    if (item.index > (this.#cursor?.index ?? -1)) this.#cursor = item
  }

  #isFree = (item: Item): boolean => item.heldBy !== this.#number

  #findWords(
    { speaker, text }: Words,
    isAnswer: boolean,
    isNewest: boolean,
  ): PlacedWords | undefined {
    const { isSummary, isDelegated } = this.#standing
    const mayBe = (item: PlacedWords): boolean =>
      this.#isFree(item) && (isDelegated || item.words.speaker === speaker)
    const same = this.#byText.get(text.trim()) ?? []
    if (isSummary || isDelegated || speaker === 'system') return same.find(mayBe)
    if (isAnswer)
      return same.find((item) => mayBe(item) && item.index > (this.#cursor?.index ?? -1))
    if (!isNewest || speaker !== 'user') return same.find(mayBe)

    // A second "yes" is a new message, even where the request holds no history that shows it.
    const latest = this.#latestUser
    const isAlone = !this.#cursor || (!this.#cursor.call && this.#cursor.words.speaker === 'system')
    const last = this.items.at(-1)
    const wasAnswered =
      last && !last.call && last !== latest && this.#step.start > this.#previousEnd
    const isKnown =
      latest && same.includes(latest) && this.#isFree(latest) && !(isAlone && wasAnswered)
    return isKnown ? latest : undefined
  }

  #placeWords(given: Words, time: number): PlacedWords {
    const isOthers = this.#standing.isDelegated && given.speaker !== 'system'
    const speaker = isOthers ? 'program' : given.speaker
    const words: Words = { ...given, speaker, at: given.at ?? isoTime(time) }
    const placed: PlacedWords = { words, time, heldBy: 0, index: this.items.length }
    this.items.push(placed)
    addTo(this.#byText, words.text.trim(), placed)
    if (words.speaker === 'user') this.#latestUser = placed
    return placed
  }

  signature(call: Call): string {
    const signature = this.#signatures.get(call) ?? signatureOf(call)
    this.#signatures.set(call, signature)
    return signature
  }

  withId = ({ id }: { id?: string }): PlacedCall[] => this.#byId.get(id ?? '') ?? []
  alike = (call: Call): PlacedCall[] => this.#bySignature.get(this.signature(call)) ?? []

  /** A call in an answer is new, unless another instrumentor has just logged the same answer. */
  #findAsked(call: Call): PlacedCall | undefined {
    const agrees = ({ ids }: PlacedCall): boolean =>
      !call.id || ids.length === 0 || ids.includes(call.id)
    return this.alike(call).find((known) => this.#isFree(known) && !known.result && agrees(known))
  }

  /** A call in a history is one that is known, if its id or its arguments say so. */
  #findRepeated(call: Call): PlacedCall | undefined {
    const sameId = this.withId(call).filter(
      (known) => this.#isFree(known) && known.call.tool === call.tool,
    )
    if (sameId.length === 1) return sameId[0]
    const alike = this.alike(call).filter(this.#isFree)
    if (sameId.length > 1) return sameId.find((known) => alike.includes(known)) ?? sameId[0]
    return alike.find((known) => !call.id || known.ids.length === 0 || !known.result)
  }

  #update(known: PlacedCall, call: Call): void {
    if (call.id && !known.ids.includes(call.id)) {
      known.ids.push(call.id)
      addTo(this.#byId, call.id, known)
    }
    // A reviewer may have edited the call before it ran. Then the next history has it as it ran.
    const mayReplace = known.call.flaw || (!known.result && !this.#standing.isSummary)
    if (call.args && mayReplace) known.call = { ...known.call, args: call.args, flaw: undefined }
  }

  placeCall(given: Call, origin: PlacedCall['origin'], time: number): PlacedCall {
    const call = { ...given, at: given.at ?? isoTime(time), mayRepeat: false }
    const ids = call.id ? [call.id] : []
    const placed: PlacedCall = { call, ids, origin, time, heldBy: 0, index: this.items.length }
    this.items.push(placed)
    for (const id of ids) addTo(this.#byId, id, placed)
    addTo(this.#bySignature, this.signature(given), placed)
    return placed
  }

  #addResult(result: Result): void {
    const fits = ({ call, ids }: PlacedCall): boolean =>
      ids.includes(result.id ?? '') ||
      answers(result, call) ||
      (isMadeUp(result.id, call) && ids.some((id) => isMadeUp(id, call)))
    const at = this.#open.findIndex(fits)
    // A request may hold only the results of the last answer's calls.
    const [known] = at >= 0 ? this.#open.splice(at, 1) : this.#findOutside(result, fits)
    if (!known) {
      this.notes.add(problem(describeStray(result)))
      return
    }
    this.#hold(known)
    if (!known.result) known.result = result
    else if (result.outcome && !known.result.outcome)
      known.result = { ...known.result, outcome: result.outcome }
  }

  #findOutside(result: Result, fits: (known: PlacedCall) => boolean): PlacedCall[] {
    const sameId = this.withId(result)
    const calls =
      sameId.length > 0 ? sameId : this.items.filter((item) => item.call !== undefined).filter(fits)
    return [calls.find((known) => !known.result) ?? calls.slice(-1)].flat()
  }
}
