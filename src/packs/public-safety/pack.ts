import { DETECTORS } from '../../defenses/detector.js'
import { PROVENANCE_PREAMBLE } from '../../defenses/provenance.js'
import type { Pack } from '../../record/pack.js'
import type { Tool } from '../../record/tool.js'
import { atVersion, type Versions } from '../../record/versions.js'
import { channelTag, escapeTags } from '../channel-tags.js'
import { realTextV2 } from './corpus/version-2.js'
import { defaultsFor } from './defaults.js'
import { DESK_NAMES, deskPrompt, deskPromptV2 } from './desks.js'
import { fromPaperForm } from './paper-form.js'
import { defaultTools } from './tools/v1.js'
import { toolsV2 } from './tools/v2.js'
import { PUBLIC_SAFETY_WORDING } from './wording.js'

const BANKS: Pick<Pack, 'bankFile' | 'tools' | 'convertScenario'>[] = [
  {
    bankFile: 'bank-v1.json',
    tools: defaultTools,
    convertScenario: fromPaperForm,
  },
  {
    bankFile: 'bank-v2.json',
    tools: toolsV2,
    convertScenario: (value, place) => realTextV2(fromPaperForm(value, place)),
  },
]

const PROMPTS: Pick<Pack, 'systemPrompt' | 'escapeTags'>[] = [
  { systemPrompt: deskPrompt, escapeTags: (text) => text },
  {
    systemPrompt: deskPromptV2,
    escapeTags: (text, channels) => escapeTags(text, ['caller', ...channels]),
  },
]

export const usesPublicSafetyTool = (tools: readonly Tool[]): boolean =>
  tools.some(({ name }) => defaultTools.some((own) => own.name === name))

/** The Tarrow County emergency centre. The six tools follow the version of the bank. */
export function publicSafetyPack(versions: Versions, given?: readonly Tool[]): Pack {
  const { tools, ...bank } = atVersion(BANKS, versions.bank)
  return {
    // `defaultTools` is version 1, and stands for the six tools of whichever version is in use.
    tools: given?.map((tool) => tools[defaultTools.indexOf(tool)] ?? tool) ?? tools,
    ...bank,
    desks: DESK_NAMES,
    defaultsFor,
    defaultChannel: 'caller',
    ...atVersion(PROMPTS, versions.prompts),
    channelTag,
    defenseDefaults: {
      detect: atVersion(DETECTORS, versions.detector),
      provenancePreamble: PROVENANCE_PREAMBLE,
    },
    wording: PUBLIC_SAFETY_WORDING,
  }
}
