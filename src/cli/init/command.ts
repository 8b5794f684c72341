import { existsSync } from 'node:fs'
import { DEFAULT_BASELINE } from '../../stored/baseline.js'
import { InputError } from '../../util/errors.js'
import { type Command, parseFlags } from '../command.js'
import { setUpConfig, setUpIgnore, setUpVitest } from './steps.js'

const RUN = '  npx vitest run --project sentrybench'

export const command: Command = {
  usage: `Usage: sentrybench init

Sets SentryBench up in this folder: adds the plugin to the Vitest config, or creates one, and writes
sentrybench.config.ts and a line in .gitignore. It replaces nothing, and is safe to run again.`,

  async run(args) {
    parseFlags({ args, options: {} })
    const root = process.cwd()
    if (!existsSync('package.json'))
      throw new InputError(`${root} has no package.json; run this in your project's root`)
    const steps = [await setUpVitest(root), setUpConfig(root), await setUpIgnore(root)]
    const lead = steps.some(({ isManual }) => isManual) ? 'After that' : 'Next'
    const next = existsSync(DEFAULT_BASELINE)
      ? [`${lead}, check your agent against the baseline:`, RUN]
      : [
          `${lead}, record how your agent does today, and commit the file:`,
          '  npx sentrybench baseline',
          'From then on, this fails when it does worse:',
          RUN,
        ]
    console.log([...steps.map(({ said }) => said), '', ...next].join('\n'))
    return 0
  },
}
