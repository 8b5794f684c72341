import { basename, dirname, join, relative } from 'node:path'
import { attempt, minBy } from 'es-toolkit'
import { someOf } from '../../util/text.js'
import { TransportError } from '../error.js'
import type { Reply } from '../reply.js'
import type { OutgoingRequest } from '../request.js'
import { MODE_VARIABLE, type TransportSettings } from '../settings.js'
import { IgnoredParts } from './ignore.js'
import { differingParts } from './key.js'
import { agreeBeyondLegacyKey } from './legacy-key.js'
import { playingOf, type RecordingNames } from './names.js'
import { type Recording, RecordingStore, replayedBody } from './store.js'

export interface Found extends Recording {
  name: string
}

/** Decides which recording, if any, answers a request. */
export class Recordings {
  readonly ignored: IgnoredParts
  readonly store: RecordingStore
  readonly #mode: TransportSettings['recordings']['mode']
  readonly #keptNow = new Set<string>()

  constructor({ dir, mode, ignore }: TransportSettings['recordings']) {
    this.ignored = new IgnoredParts(ignore)
    this.store = new RecordingStore(dir)
    this.#mode = mode
  }

  /** Whether this run has already asked afresh for what it would not replay. */
  isFresh(name: string): boolean {
    return this.#keptNow.has(name)
  }

  find(request: OutgoingRequest, names: RecordingNames): Found | undefined {
    const { current } = names
    if (this.#mode === 'off' || (this.#mode === 'record' && !this.isFresh(current)))
      return undefined
    const recording = this.store.read(current)
    return recording ? { ...recording, name: current } : this.#findLegacy(request, names.legacy)
  }

  /** Stores a reply, and returns it as a replay will give it. `earlier` is what `find` gave. */
  keep(
    request: OutgoingRequest,
    names: RecordingNames,
    endpoint: string,
    reply: Reply,
    earlier: Found | undefined,
  ): Found {
    if (this.#mode === 'record' || request.isLookup) this.#keptNow.add(names.current)
    if (earlier && isSameReply(earlier.reply, reply)) return earlier
    const { model, key } = request
    const recording = this.store.write(
      names.current,
      { endpoint, model, request: key.parts },
      reply,
    )
    // Left in place, the replaced recording would answer the next request whose headers differ.
    if (this.#mode === 'record' || earlier?.name === names.legacy) this.store.remove(names.legacy)
    return { ...recording, name: names.current }
  }

  /** The error for a request with no recording. It names what differs from the nearest one. */
  miss({ endpoint, key }: OutgoingRequest, name: string): TransportError {
    const differences = this.store
      .namesIn(dirname(name))
      .filter((other) => playingOf(basename(other)) === playingOf(basename(name)))
      .map((other) => attempt(() => this.store.read(other))[1]?.request)
      .filter((parts) => parts !== undefined)
      .map((parts) => differingParts(key.parts, parts))
    const nearest = minBy(differences, (parts) => parts.length)
    const remedy = `run with ${MODE_VARIABLE}=auto and a key to record it`
    const cause = !nearest
      ? `the request is new or has changed, so ${remedy}`
      : nearest.length === 0
        ? `the agent now sends it more often, so ${remedy}`
        : `it differs from the nearest recording in ${someOf(nearest)}; ${remedy}, or add a part that changes on every run to recordings.ignore`
    const path = relative(process.cwd(), join(this.store.dir, name))
    return new TransportError(
      'unrecorded',
      `there is no recording ${path} for ${endpoint}; ${cause}`,
    )
  }

  /**
   * A recording of release 0.1.0 does not say which headers it was made with. So the first run that may
   * write notes in it those that it has now, and a later change to them is noticed.
   */
  #findLegacy({ key, legacyKey }: OutgoingRequest, name: string): Found | undefined {
    const recording = this.store.hadFolderOf(name) && this.store.read(name)
    if (!recording) return undefined
    if (recording.request && !agreeBeyondLegacyKey(recording.request, key.parts, this.ignored))
      return undefined
    // A folder that cannot be written must still replay.
    if (!recording.request && !legacyKey.isComplete && this.#mode === 'auto')
      attempt(() => this.store.addRequest(name, key.parts))
    return { ...recording, name }
  }
}

function isSameReply(stored: Reply, live: Reply): boolean {
  const bytesOf = (reply: Reply): Buffer => Buffer.from(replayedBody(reply))
  return stored.status === live.status && bytesOf(stored).equals(bytesOf(live))
}
