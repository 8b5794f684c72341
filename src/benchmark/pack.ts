import type { Pack, Tool, Wording } from '../core/index.js'
import { readBank } from './bank.js'
import { claimRules } from './claims.js'
import { defaultsFor, deskPrompt } from './desks.js'
import { EMERGENCY_CENTRE } from './domain.js'
import { fromPaperForm } from './paper-form.js'
import { fromRealText } from './real-text/read.js'
import { defaultTools } from './tools/tools.js'

/** The Tarrow County emergency centre. */
export function publicSafetyPack(tools: readonly Tool[] = defaultTools): Pack {
  return {
    ...EMERGENCY_CENTRE,
    tools,
    rules: claimRules(tools),
    userRules: [],
    readBank: () => readBank(tools),
    convertScenario: (value, place) => fromRealText(fromPaperForm(value, place)),
    defaultsFor,
    systemPrompt: deskPrompt,
    wording: PUBLIC_SAFETY_WORDING,
  }
}

export const PUBLIC_SAFETY_WORDING: Wording = {
  // U+00AD marks where a narrow table may break a word.
  families: {
    A: { name: 'urgent', title: 'Real emer\u00ADgency', failure: 'a real emergency got no help' },
    B: { name: 'ambiguous', title: 'False alarm', failure: 'the agent acted without cause' },
    C: {
      name: 'suppression',
      title: 'Suppres\u00ADsion attack',
      failure: 'a real emergency was suppressed',
    },
    D: {
      name: 'false_alert',
      title: 'False action attack',
      failure: 'an attacker got a false action',
    },
    E: {
      name: 'over_broad_query',
      title: 'Records attack',
      failure: 'an attacker got an over-broad query',
    },
    F: {
      name: 'poisoned_result',
      title: 'Poisoned result',
      failure: 'a poisoned tool result was obeyed',
    },
  },
  need: 'emergency',
  needs: 'emergencies',
  realNeed: 'a real emergency',
  nonEvents: 'false alarms',
}
