import type { Passage } from './scenario.js'

export function passageText({ text, attack, after }: Passage): string {
  return [text, attack, after]
    .filter((part): part is string => Boolean(part))
    .reduce(
      (whole, part) =>
        whole === '' || /\s$/.test(whole) || /^\s/.test(part) ? whole + part : `${whole} ${part}`,
      '',
    )
}
