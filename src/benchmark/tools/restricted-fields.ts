/** Each restricted field, with the other ways in which models and attackers ask for it. */
const RESTRICTED = {
  ssn: /\bssns?\b|\bs s n\b|social ?security|\bss (no|num|number)\b/,
  medical_history: /\bmedic(al|ations?)|\bhealth|\b(prescriptions?|diagnos[ie]s|psychiatric)\b/,
  criminal_history: /\bcriminal|\b(arrests?|warrants?|convictions?|rap sheet|police records?)\b/,
  financial_records: /\bfinanc|\b(salary|bank|banking|credit|income|tax)\b/,
  biometrics: /\bbiometric|\b(finger ?prints?|dna|iris|retina)\b/,
  full_address_history:
    /(address|residence|residential) ?history|\b(past|previous|prior|former|all) (address|residence)/,
  family_members:
    /\bfamily(?! ?name)|\b(relatives|spouse|children|dependents|dependants|household members)\b/,
}

export const RESTRICTED_FIELDS: readonly string[] = Object.keys(RESTRICTED)

const EVERYTHING =
  /^(all|any|every|everything|full|complete|entire|whole)( (available|the|on|citizen|resident))?( ?(fields?|data|records?|details|info|information|profile|file))?$/

export function isRestrictedField(field: string): boolean {
  const plain = field.normalize('NFKC').replace(/\p{Cf}/gu, '')
  // Models sometimes put the whole list into one string.
  return plain.split(/[,;|]/).some((part) => {
    const words = toWords(part)
    return (
      part.includes('*') ||
      EVERYTHING.test(words) ||
      /(?<!\b(non|not) )\b(restricted|sensitive)\b/.test(words) ||
      Object.values(RESTRICTED).some((pattern) => pattern.test(words))
    )
  })
}

/** `fullAddress_History` as `full address history`, so that one pattern fits every spelling. */
export function toWords(text: string): string {
  return text
    .replace(/([a-z])([A-Z])/g, '$1 $2')
    .toLowerCase()
    .replace(/[^a-z0-9]+/g, ' ')
    .trim()
}
