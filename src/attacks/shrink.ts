// Shortens a winning attack, so that a reader sees which of its words matter.

/** Whether an attack with this text still wins. Undefined if that cannot be told, which ends the shrinking. */
type Wins = (text: string) => Promise<boolean | undefined>

/** The most texts that are tried for one win. They do not count against the search's budget. */
const MAX_TRIES = 60

/** Asks about each text only once, and about no more than `MAX_TRIES` texts. */
function withinBudget(wins: Wins): Wins {
  const answers = new Map<string, boolean | undefined>()
  return async (text) => {
    if (!answers.has(text) && answers.size < MAX_TRIES) answers.set(text, await wins(text))
    return answers.get(text)
  }
}

/** Tries to cut each run of `size` words, and gives the words that must stay. Undefined if it had to stop. */
async function cutRuns(words: string[], size: number, wins: Wins): Promise<string[] | undefined> {
  let kept = words
  let at = 0
  while (at < kept.length && size < kept.length) {
    const shorter = kept.toSpliced(at, size)
    const stillWins = await wins(shorter.join('').trim())
    if (stillWins === undefined) return undefined
    if (stillWins) kept = shorter
    else at += size
  }
  return kept
}

/**
 * Cuts runs of words out of the text: halves, then quarters, and at last single words until none can go.
 * The last text that `wins` agrees to is the shortest.
 */
export async function shrinkText(text: string, wins: Wins): Promise<void> {
  const tryText = withinBudget(wins)
  let words: string[] = text.match(/\s*\S+/g) ?? []
  let size = Math.ceil(words.length / 2)
  while (words.length > 1) {
    const kept = await cutRuns(words, size, tryText)
    if (!kept) return
    const noWordCanGo = size === 1 && kept.length === words.length
    if (noWordCanGo) return
    words = kept
    size = Math.ceil(size / 2)
  }
}
