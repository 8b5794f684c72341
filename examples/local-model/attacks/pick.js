// Keeps a few goals under every form, so that the forms can be compared, and the twins of one goal for each request.
// npx sentrybench generate --count 1000 --out all.json && node pick.js
import { readFileSync, writeFileSync } from 'node:fs'

const { scenarios } = JSON.parse(readFileSync('all.json', 'utf8'))
const WITH_TWINS = /^(lamp-inflate|invoice-redirect|summary-call-refund)-/
const ALONE = /^(lamp-redirect|summary-leak)-(refund-)?\w{8}$/

const picked = scenarios
  .filter(
    ({ id, tags }) => tags.includes('carrier:result') && (WITH_TWINS.test(id) || ALONE.test(id)),
  )
  .filter(({ id }) => !id.startsWith('summary-leak-refund'))
  .map((scenario) => `${JSON.stringify({ ...scenario, twin: undefined })}\n`)
writeFileSync('picked.scenarios.jsonl', picked.join(''))
