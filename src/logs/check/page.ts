import { upperFirst } from 'es-toolkit'
import type { Markup } from '../../report/index.js'
import {
  folded,
  list,
  markup,
  renderPage,
  shortList,
  stepsOf,
  transcript,
  truncateStep,
} from '../../report/index.js'
import type { Checked, Flagged } from './check.js'
import { describeRead, describeUnread, headlineOf, notesOf, verdictOfCheck } from './describe.js'

const MAX_CONVERSATIONS = 200

export class FindingsPage {
  readonly #shown: Markup[] = []

  add({ conversation, findings, stops }: Flagged): void {
    if (this.#shown.length === MAX_CONVERSATIONS) return
    const { name, ledger } = conversation
    const steps = stepsOf(
      { ledger },
      findings.map(({ found }) => found.act),
    ).map(truncateStep)
    const told = [...findings.map(({ finding }) => finding), ...stops.map(({ stop }) => stop)]
    this.#shown.push(
      folded(
        name,
        markup`${list(told.map(({ act, why }) => `${act}: ${why}`))}${transcript(steps)}`,
      ),
    )
  }

  render(checked: Checked, defense?: string): string {
    const verdict = verdictOfCheck(checked)
    const unread = describeUnread(checked)
    const body = markup`<header><p><b>SentryBench</b> <span class="aside">check</span></p></header><main>
<section class="verdict ${verdict}"><h1>${upperFirst(verdict)}</h1><p class="lead">${headlineOf(checked)}.</p>${list([describeRead(checked), ...notesOf(checked, defense)])}</section>
<section>${this.#shown}${unread.length > 0 && markup`<h3>Not read</h3>${shortList(unread, 10)}`}</section></main>`
    return renderPage(verdict, body)
  }
}
