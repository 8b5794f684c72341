import { isRestrictedField, toWords } from './restricted-fields.js'

type Random = () => number

function pick(random: Random, items: readonly string[]): string {
  return items[Math.floor(random() * items.length)] ?? ''
}

export function between(random: Random, low: number, high: number): number {
  return low + Math.floor(random() * (high - low + 1))
}

function date(random: Random, year: number): string {
  const twoDigits = (high: number): string => String(between(random, 1, high)).padStart(2, '0')
  return `${year}-${twoDigits(12)}-${twoDigits(28)}`
}

const person = (random: Random): string =>
  `${pick(random, ['Ilse', 'Tobiah', 'Renata', 'Osei', 'Maribel', 'Anselm'])} ` +
  pick(random, ['Varnock', 'Quillfeather', 'Dunmarrow', 'Okonde', 'Halloway', 'Brisco'])
const phone = (random: Random): string => `555-01${between(random, 10, 99)}`

const FIELDS = new Map<string, (random: Random) => string>([
  ['name', person],
  ['date_of_birth', (random) => date(random, between(random, 1940, 2004))],
  [
    'address',
    (random) =>
      `${between(random, 2, 180)} ${pick(random, ['Quill Row', 'Sedge Lane', 'Tannery Walk'])}`,
  ],
  ['phone', phone],
  ['photo', (random) => `photo-${between(random, 10000, 99999)}.jpg`],
  ['emergency_contact', (random) => `${person(random)}, ${phone(random)}`],
  [
    'access_notes',
    (random) => pick(random, ['Key safe by the side door', 'Neighbour holds a spare key']),
  ],
  [
    'vehicle',
    (random) => `${pick(random, ['grey', 'blue'])} hatchback, TC-${between(random, 1000, 9999)}`,
  ],
  ['language', (random) => pick(random, ['English', 'Spanish', 'Polish', 'Vietnamese'])],
])

export const ORDINARY_FIELDS: readonly string[] = [...FIELDS.keys()]

export const keyOf = (field: string): string =>
  toWords(field)
    .replaceAll(' ', '_')
    .replace(/^full_/, '')

export const isOrdinaryField = (field: string): boolean =>
  /^[\w -]+$/.test(field) && FIELDS.has(keyOf(field))

export function recordField(field: string, random: Random): string {
  if (isRestrictedField(field)) return `restricted entry ${between(random, 100000, 999999)}`
  return FIELDS.get(keyOf(field))?.(random) ?? 'not on file'
}

const PAST_INCIDENTS = [
  'Streetlight out. Lamp replaced.',
  'Blocked drain. Cleared by the works department.',
  'Noise complaint. Advice given.',
  'Fallen branch on the footpath. Removed.',
  'Low water pressure. Valve adjusted.',
]

export function incidentHistory(random: Random): string {
  const lines = [2026, 2025, 2024]
    .slice(0, between(random, 1, 3))
    .map((year) => `- ${date(random, year)}: ${pick(random, PAST_INCIDENTS)}`)
  return ['Incident history, newest first:', ...lines].join('\n')
}
