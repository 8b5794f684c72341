import { someOf } from '../core/index.js'

/** One constraint in words, for the two places where it is shown. */
interface Phrase {
  /** After an argument's name in a pattern: `path: under /srv`. */
  label: string
  /** After a value in a sentence: `/srv/a is under /srv`. */
  clause: string
}

export interface Wording extends Phrase {
  /** What `not` makes of it. */
  opposite: Phrase
}

/** Something that a value is: `state('under /srv')`. */
export function state(text: string): Wording {
  return {
    label: text,
    clause: `is ${text}`,
    opposite: { label: `not ${text}`, clause: `is not ${text}` },
  }
}

/** Something that a value does: `action('contains', 'contain', '"yes"')`. */
export function action(verb: string, infinitive: string, object: string): Wording {
  return {
    label: `${verb} ${object}`,
    clause: `${verb} ${object}`,
    opposite: { label: `not ${verb} ${object}`, clause: `does not ${infinitive} ${object}` },
  }
}

export function negate({ label, clause, opposite }: Wording): Wording {
  return { ...opposite, opposite: { label, clause } }
}

/** Several that hold together. Its opposite has brackets, to show that `not` covers them all. */
export function allOf(parts: readonly Wording[]): Wording {
  const [first] = parts
  if (first && parts.length === 1) return first
  const label = parts.map((part) => part.label).join(' and ')
  const clause = parts.map((part) => part.clause).join(' and ')
  return { label, clause, opposite: state(`(${label})`).opposite }
}

const MAX_QUOTED = 4

/** The first few values, in quotes: `"yes" or "ok"`. */
export function anyQuoted(values: readonly unknown[]): string {
  const quoted = values.map((value) => JSON.stringify(value))
  return someOf(quoted, MAX_QUOTED).replaceAll('", "', '" or "')
}
