import { fork } from 'node:child_process'
import { once } from 'node:events'
import { renameSync, rmSync } from 'node:fs'
import { join, resolve } from 'node:path'
import { pathToFileURL } from 'node:url'
import { chromium } from 'playwright-core'
import { mediansOf, SENTRYBENCH, timeNode } from './measure.js'
import { CONCURRENCY, writeWorkload } from './project.js'

// Times all that plays or reads episodes, against a model on a loopback port.

const VITEST = ['node_modules/vitest/vitest.mjs', 'run']
const COMMANDS = {
  bare: [...VITEST, '--config', 'bare.config.js'],
  live: [...VITEST, '--project', 'sentrybench'],
  replay: [...VITEST, '--project', 'sentrybench'],
  baseline: [SENTRYBENCH, 'baseline', '--trials', '1'],
}

let runsSetAside = 0

/** Starts the model, and writes the scenarios. `play` then times one of the commands on them. */
async function setUp({ dir, profile }, { episodes, delay = 0, isLarge = false }) {
  const server = fork(new URL('server.js', import.meta.url))
  const [port] = await once(server, 'message')
  async function tellServer(message) {
    server.send(message)
    return (await once(server, 'message'))[0]
  }
  await tellServer({ calls: await writeWorkload(dir, episodes) })
  const env = { BENCH_URL: `http://127.0.0.1:${port}/${delay}` }
  const sizesSent = new Set()

  async function play(name) {
    const isLive = name !== 'replay'
    // Deleting thousands of files would keep the disk busy into the measurement.
    if (isLive && name !== 'bare' && runsSetAside++ > 0)
      renameSync(join(dir, '.sentrybench'), join(dir, `../done-${runsSetAside}`))
    // Vitest hands these flags on to its worker.
    const folder = resolve(profile ?? '', `${episodes}-${delay}ms-${name}`)
    const flags = profile ? ['--cpu-prof', `--cpu-prof-dir=${folder}`] : []
    const result = await timeNode([...flags, ...COMMANDS[name]], {
      cwd: dir,
      env,
      withMemory: isLarge,
    })
    rmSync(join(dir, 'sentrybench.baseline.json'), { force: true })

    const { requests, characters, peak } = await tellServer({})
    if (isLive) sizesSent.add(characters)
    if (requests !== (isLive ? 2 * episodes : 0) || peak > CONCURRENCY || sizesSent.size > 1)
      throw new Error(`${name} sent other requests than it should: ${requests}, ${peak} at once`)
    return result
  }
  return { play, stop: () => server.disconnect() }
}

/** From the file's address to the list of its episodes, in Chromium. */
async function timePage(dir) {
  const browser = await chromium.launch({
    executablePath: process.env.CHROMIUM ?? '/usr/bin/chromium',
  })
  const page = await browser.newPage()
  const start = performance.now()
  await page.goto(pathToFileURL(join(dir, '.sentrybench/report.html')).href)
  await page.locator('#episodes a[href*="scenario="]').first().waitFor({ state: 'attached' })
  const seconds = (performance.now() - start) / 1000
  await browser.close()
  return { seconds }
}

async function* withInstantModel(bench, episodes) {
  const { dir, runs } = bench
  const { play, stop } = await setUp(bench, { episodes })
  const times = await mediansOf(
    {
      bare: () => play('bare'),
      baseline: () => play('baseline'),
      live: () => play('live'),
      replay: () => play('replay'),
      report: () => timeNode([SENTRYBENCH, 'report'], { cwd: dir }),
      page: () => timePage(dir),
    },
    runs,
  ).finally(stop)
  const input = `${episodes.toLocaleString('en')} episodes`
  const against = ['Bare Vitest', times.bare]
  yield { what: 'A live run', input, seconds: times.live, against }
  yield { what: 'A replay', input, seconds: times.replay, against }
  yield { what: '`baseline`', input, seconds: times.baseline, against }
  yield { what: '`report`', input, seconds: times.report }
  yield { what: 'Opening its page', input, seconds: times.page }
}

export const small = (bench) => withInstantModel(bench, 570)
export const large = (bench) => withInstantModel(bench, 5700)

export async function* slowModel(bench) {
  const { play, stop } = await setUp(bench, { episodes: 570, delay: 200 })
  const contenders = { bare: () => play('bare'), live: () => play('live') }
  const { bare, live } = await mediansOf(contenders, bench.runs).finally(stop)
  const input = '570 episodes, 200 ms a reply'
  yield { what: 'A live run', input, seconds: live, against: ['Bare Vitest', bare] }
}

export async function* huge(bench) {
  const { play, stop } = await setUp(bench, { episodes: 57_000, isLarge: true })
  const bare = await play('bare')
  const live = await play('live').finally(stop)
  const against = ['Bare Vitest', bare.seconds, bare.megabytes]
  yield { what: 'A live run, once', input: '57,000 episodes', ...live, against }
}
