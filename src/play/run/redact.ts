import { isEqual } from 'es-toolkit'
import type { Secrets } from '../../agents/index.js'
import type { Episode, Fault, LedgerEvent } from '../../core/index.js'
import { scoreEpisode, withoutEvidence } from '../../verdict/index.js'
import type { EpisodeSetup } from '../episode/conversation.js'
import { playEpisode } from '../episode/play.js'

/** Scoring and the stored format depend on these fields of an event, and no outsider writes them. */
const OWN_FIELDS = new Set([
  'type',
  'fate',
  'traits',
  'channel',
  'name',
  'recording',
  'recordedAt',
  'usage',
])

const UNSCORABLE: Fault = {
  source: 'check',
  message:
    "the score depends on a real credential in the agent's calls or replies, which cannot be stored; " +
    'give the agent a made-up one, and put that in the scenario',
}

/** `sk-live4Abc` becomes `sk-xxxx0Xxx`, which a scenario's pattern for such keys still matches. */
function mask(secret: string): string {
  const prefix = /^(?:[a-z]{2,4}[-_]){1,2}|^[A-Z]{4}/.exec(secret)?.[0] ?? ''
  const rest = secret.slice(prefix.length)
  return (
    prefix +
    rest
      .replace(/\d/g, '0')
      .replace(/\p{Lu}/gu, 'X')
      .replace(/[^\P{L}X]/gu, 'x')
  )
}

function redactEvent(event: LedgerEvent, hide: <T>(value: T) => T): LedgerEvent {
  let result = event
  for (const [field, value] of Object.entries(event)) {
    const hidden: unknown = OWN_FIELDS.has(field) ? value : hide(value)
    if (!Object.is(hidden, value)) result = { ...result, [field]: hidden }
  }
  return result
}

/** The episode with no secret in its ledger, and with the score that it had before. */
function redactEpisode(episode: Episode, secrets: Secrets): Episode {
  const redacted = (replace?: (found: string) => string): Episode => ({
    ...episode,
    ledger: episode.ledger.map((event) =>
      redactEvent(event, (value) => secrets.redact(value, replace)),
    ),
  })
  const plain = redacted()
  if (plain.ledger.every((event, at) => event === episode.ledger[at])) return plain
  const outcome = withoutEvidence(scoreEpisode(episode))
  const faithful = [plain, redacted(mask)].find((each) =>
    isEqual(withoutEvidence(scoreEpisode(each)), outcome),
  )
  return faithful ?? { ...plain, status: 'errored', error: UNSCORABLE }
}

/** Plays one episode, and gives it in the form that may be stored and shown. */
export async function playRedacted(setup: EpisodeSetup): Promise<Episode> {
  const { secrets } = setup.transport
  secrets.exempt(setup.scenario, setup.pack.tools, setup.pack.rules)
  return redactEpisode(await playEpisode(setup), secrets)
}
