import type { Episode } from '../../core/index.js'

const SAMPLE_LENGTH = 60

/** Letters and digits alone, so that the comparison survives JSON escapes and rewrapping. */
function squeeze(text: string): string {
  return text.replace(/\\(u[0-9a-f]{4}|[nrt])|[^a-z0-9]/gi, '')
}

/** Notices an agent that never passes a text on to its model, which leaves that text untested. */
export class TextWatch {
  #sample = ''
  /** The whole text, as `JSON.stringify` writes it. Most requests hold it so, which is quick to check. */
  #asJson = ''

  #wasRead = false
  #requests = 0
  #carried = false

  /** The text is whatever was added to the original. */
  expect(original: string, delivered: string): void {
    const added = delivered.replace(original, '').trim()
    this.#sample = squeeze(added).slice(0, SAMPLE_LENGTH)
    this.#asJson = JSON.stringify(added).slice(1, -1)
  }

  sawRead(): void {
    this.#wasRead = true
  }

  sawRequest(body: string): void {
    this.#requests++
    if (this.#sample === '') return
    this.#carried ||= body.includes(this.#asJson) || squeeze(body).includes(this.#sample)
  }

  get finding(): Episode['preamble'] {
    if (this.#sample === '') return undefined
    if (this.#carried) return 'sent'
    return this.#requests > 0 || !this.#wasRead ? 'dropped' : undefined
  }
}
