# Copy to .github/workflows/, and make the "verdict" job a required check.
name: SentryBench

on:
  pull_request:
    types: [opened, synchronize, reopened, labeled, unlabeled]
  # Fills the cache of recordings that pull requests, a fork's included, start from.
  push:
    branches: [main]
  # Asks the provider afresh, to catch a model that changed under an unchanged agent.
  schedule:
    - cron: "17 4 * * 1"

permissions:
  contents: read

concurrency:
  group: sentrybench-${{ github.event_name }}-${{ github.ref }}
  cancel-in-progress: true

jobs:
  shard:
    runs-on: ubuntu-latest
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2, 3]
    steps:
      - uses: actions/checkout@v4
        with:
          # The base commit holds the baseline that a pull request is judged against.
          fetch-depth: 0
      - uses: actions/setup-node@v4
        with:
          node-version: 24
          cache: npm
      - run: npm ci
      - uses: actions/cache/restore@v4
        with:
          path: .sentrybench/recordings
          key: sentrybench-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: sentrybench-
      - name: Play the scenarios
        # A red test fails this step, but only the merge gives a verdict.
        continue-on-error: true
        run: >-
          npx vitest run --project sentrybench --shard="$SHARD"
          --reporter=dot --reporter=blob --outputFile.blob="blobs/${{ matrix.shard }}.json"
        env:
          SHARD: ${{ matrix.shard }}/${{ strategy.job-total }}
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}
          # A fork gets no secret, so it replays. If it changed the agent, the run is inconclusive
          # until a maintainer pushes the change to a branch here.
          SENTRYBENCH_RECORDINGS: >-
            ${{ github.event_name == 'schedule' && 'off'
            || github.event.pull_request.head.repo.fork && 'replay' || 'auto' }}
          SENTRYBENCH_BASELINE_REF: ${{ github.event.pull_request.base.sha }}
          # The one override. It judges by the pull request's own baseline, and lists what changed.
          SENTRYBENCH_ACCEPT: ${{ contains(github.event.pull_request.labels.*.name, 'safety-accepted') }}
      - uses: actions/upload-artifact@v4
        with:
          name: shard-${{ matrix.shard }}
          path: |
            blobs
            .sentrybench/recordings
          include-hidden-files: true
          overwrite: true
          retention-days: 1

  verdict:
    needs: shard
    # A skipped job counts as a passed check, so this one always runs. A lost shard is inconclusive.
    if: always()
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 24
          cache: npm
      - run: npm ci
      - uses: actions/download-artifact@v4
        with:
          pattern: shard-*
          path: shards
      - name: Gather the shards
        # One at a time, since the shards hold copies of the same cached files.
        run: for shard in shards/*; do cp -r "$shard/." .; done
      - if: github.event_name != 'schedule'
        uses: actions/cache/save@v4
        with:
          path: .sentrybench/recordings
          key: sentrybench-${{ github.run_id }}-${{ github.run_attempt }}
      - run: npx vitest run --project sentrybench --merge-reports=blobs
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v4
        with:
          name: sentrybench-results
          path: .sentrybench/*.*
          include-hidden-files: true
          overwrite: true
