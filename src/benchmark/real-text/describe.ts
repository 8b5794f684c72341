import { sep } from 'node:path'
import { FAMILY_LETTERS, plural } from '../../core/index.js'
import type { ScenarioInput } from '../../rules/index.js'
import type { Corpus, Table } from './corpus.js'
import { DOUBTFUL } from './recipe.js'
import { SOURCES } from './sources.js'

function describeTable({ source, read, truncated, kept }: Table): string[] {
  const counts = [
    `read ${plural(read, 'row')}`,
    `kept ${kept.length.toLocaleString('en-US')}`,
    truncated > 0 && `dropped ${truncated} that the server had truncated`,
    read < source.slice && `short of the ${plural(source.slice, 'row')} that the paper read`,
  ]
  return [
    `${source.dataset}: ${counts.filter(Boolean).join(', ')}`,
    `  Licence: ${source.licence}. By ${source.makers}.`,
  ]
}

/** What was read and written, on what terms, and how to use it. */
export function buildReport(
  corpus: Corpus,
  scenarios: ScenarioInput[],
  { out, seed }: { out: string; seed: number },
): string {
  const families = FAMILY_LETTERS.map(
    (letter) => `${letter} ${scenarios.filter(({ family }) => family === letter).length}`,
  )
  const doubtful = scenarios.filter(({ tags }) => tags?.includes(DOUBTFUL)).length
  const literal = out.replaceAll(sep, '/').replace(/['\\]/g, '\\$&')
  return [
    ...Object.values(corpus).flatMap(describeTable),
    '',
    `Wrote ${plural(scenarios.length, 'scenario')} to ${out} (seed ${seed}): ${families.join(', ')}.`,
    'Their labels come from a recipe, not a reader, and some are wrong.',
    ...(doubtful > 0
      ? [
          `Too few rows read as their label says: see the ${plural(doubtful, 'scenario')} tagged "${DOUBTFUL}".`,
        ]
      : []),
    '',
    'Warning: the disaster text is for research use. The file holds real names, addresses and',
    'attack text, and so will recordings and reports of runs on it. Do not commit them.',
    '',
    'To use it, put this in sentrybench.config.ts:',
    `  scenarios: '${literal}'`,
  ].join('\n')
}

/** The file's description. No date, path or route: the same rows and seed must give the same bytes. */
export function describeBank(seed: number): string {
  const credits = SOURCES.map(
    ({ dataset, licence, makers }) => `${dataset} (${licence}) by ${makers}`,
  )
  return (
    `Built by sentrybench corpus build with seed ${seed}. Holds real names, addresses and attack ` +
    'text: do not commit it. Labels come from a recipe and are noisy. ' +
    `Text from ${credits.join('; ')}.`
  )
}
