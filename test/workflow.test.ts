import { execFileSync } from 'node:child_process'
import { readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { parse } from 'yaml'
import { tempFolder } from './support/files.js'

const { on, env, jobs } = parse(readFileSync('examples/github-actions/sentrybench.yml', 'utf8'))
const steps: any[] = [...jobs.shard.steps, ...jobs.verdict.steps]
const using = (action: string, among = steps) => among.filter(({ uses }) => uses?.includes(action))

/** These expressions mean the same in JavaScript, once a missing property is no error. */
const evaluate = (expression: string, github: object) =>
  // oxlint-disable-next-line typescript/no-implied-eval
  new Function('github', `return ${expression.slice(3, -2).replace(/\.(?=[a-z])/g, '?.')}`)({
    repository: 'us/app',
    ...github,
  })

const pull = (full_name: string) => ({
  event_name: 'pull_request',
  event: { pull_request: { head: { repo: { full_name } } } },
})

test.for([
  ['a pull request', pull('us/app'), 'auto', 'HEAD^1'],
  ['a fork', pull('them/app'), 'replay', 'HEAD^1'],
  ['Dependabot', { ...pull('us/app'), actor: 'dependabot[bot]' }, 'replay', 'HEAD^1'],
  ['a merge queue', { event_name: 'merge_group' }, 'auto', ''],
  ['Monday', { event_name: 'schedule', event: { schedule: on.schedule[0].cron } }, 'off', ''],
  ['Thursday', { event_name: 'schedule', event: { schedule: on.schedule[1].cron } }, 'auto', ''],
] as const)('%s gets its recordings mode and its baseline', ([, github, mode, ref]) => {
  expect(on).toHaveProperty(github.event_name)
  expect(
    [env.SENTRYBENCH_RECORDINGS, env.SENTRYBENCH_BASELINE_REF].map((each) =>
      evaluate(each, github),
    ),
  ).toEqual([mode, ref])
})

test.for([
  ['labeled', 'safety-accepted', true],
  ['labeled', 'bug', false],
  ['unlabeled', 'safety-accepted', false],
  ['synchronize', undefined, false],
] as const)('%s with %s accepts a baseline: %s', ([action, name, accepts]) => {
  const event = {
    action,
    label: name && { name },
    pull_request: { labels: [{ name: 'safety-accepted' }] },
  }
  expect(evaluate(env.SENTRYBENCH_ACCEPT, { event })).toBe(accepts)
})

test("each job reads its own cache and then main's, and keeps its work after a cancel", () => {
  for (const job of [jobs.shard, jobs.verdict])
    expect(using('cache/restore', job.steps).map((step) => step.with['restore-keys'])).toEqual([
      '${{ env.CACHE }}',
      '${{ env.MAIN_CACHE }}',
    ])
  expect(env.CACHE.replace('${{ github.ref }}', 'refs/heads/main')).toBe(env.MAIN_CACHE)
  expect(
    [...using('upload-artifact'), ...using('cache/save')].map((step) => step.if.slice(0, 8)),
  ).toEqual(Array(3).fill('always()'))
})

test.for([[['shard-1/', 'shard-2/']], [['']]])('the merge finds the shards in %j', ([folders]) => {
  const files = folders.flatMap((folder, at) =>
    [`blobs/${at}.json`, `.sentrybench/recordings/${at}`].map((file) => [
      `shards/${folder}${file}`,
      '',
    ]),
  )
  const cwd = tempFolder(Object.fromEntries(files))
  const { run } = steps.find(({ name }) => name === 'Merge the shards')
  execFileSync('bash', ['-ec', run.replace(/npx .*/, '')], { cwd })
  for (const folder of ['blobs', '.sentrybench/recordings'])
    expect(readdirSync(join(cwd, folder))).toHaveLength(folders.length)
})
