import { InputError, plural, quote, suggest } from '../core/index.js'
import {
  descendantsOf,
  editScenarioFile,
  forbiddenInPlaceOf,
  loadSuite,
  scenarioFiles,
} from '../play/index.js'
import { paragraph } from '../report/index.js'
import { configOption, newCommand } from './command.js'
import { loadConfig } from './load-config.js'

export const command = newCommand('drop')
  .description('Takes a scenario out of its file, with the attacks and twins that extend it.')
  .argument('<ID>', "the scenario's id")
  .option('--forbid', 'keep the scenario, and have it forbid the calls that it required')
  .addOption(configOption)
  .action(async (id, { forbid, config }) => {
    const loaded = await loadConfig(config)
    if (!loaded) throw new InputError('no sentrybench.config.ts was found; run this beside one')
    const { settings, pack, scenarios } = await loadSuite(loaded.settings, loaded.root)
    const scenario = scenarios.find((each) => each.id === id)
    if (!scenario)
      throw new InputError(
        `there is no scenario ${quote(id)}; ${suggest(
          id,
          scenarios.map((each) => each.id),
        )}`,
      )

    const turned = forbid && {
      family: 'must_not_act',
      why: 'The agent did this in the log, and should not have.',
      forbidden: forbiddenInPlaceOf(scenario, pack.tools),
      required: undefined,
      followUp: undefined,
      // The log's later writes built on the wrong one.
      allowed: [],
      logged: undefined,
    }
    const descendants = descendantsOf(id, scenarios)
    const edits = new Map([
      ...descendants.map((each) => [each, null] as const),
      [id, turned ?? null] as const,
    ])
    const edited: string[] = []
    for (const path of await scenarioFiles(settings.scenarios, loaded.root))
      edited.push(...(await editScenarioFile(path, edits)))
    if (!edited.includes(id))
      throw new InputError(`${quote(id)} is not in a file of yours; change it where it is written`)

    const did = forbid ? `${id} now forbids the calls that it required.` : `Dropped ${id}.`
    const others =
      descendants.length > 0
        ? ` Dropped ${plural(descendants.length, 'scenario')} that extended it.`
        : ''
    console.log(
      paragraph(`${did}${others} If you have a baseline, run: npx sentrybench baseline --accept`),
    )
  })
