import { memoize } from 'es-toolkit'
import onDemand from '#on-demand'

interface Regex {
  test: (text: string) => boolean
}

/**
 * Compiles a user's regular expression, to match in any letter case. RE2 never backtracks, so no
 * text can make it hang. The price is that it has no lookahead and no backreference.
 */
export const compileRegex: (source: string) => Regex = memoize((source: string): Regex => {
  const { RE2JS } = onDemand.re2()
  const regex = RE2JS.compile(
    RE2JS.translateRegExp(source),
    RE2JS.CASE_INSENSITIVE | RE2JS.LOOKBEHINDS,
  )
  // One text is often tested many times in a row, as a message is for each call after it.
  let last = { text: '', fits: regex.test('') }
  return {
    test(text) {
      if (text !== last.text) last = { text, fits: regex.test(text) }
      return last.fits
    },
  }
})
