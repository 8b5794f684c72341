# Copy to .github/workflows/, and make the "verdict" job a required check.
name: SentryBench

on:
  pull_request:
    types: [opened, synchronize, reopened, labeled, unlabeled]
  merge_group:
  # Fills the cache of recordings that pull requests, a fork's included, start from.
  push:
    branches: [main]
  schedule:
    # Asks the provider afresh, to catch a model that changed under an unchanged agent.
    - cron: "17 4 * * 1"
    # Only replays. GitHub deletes a cache that nothing has read for seven days.
    - cron: "17 4 * * 4"

permissions:
  contents: read

concurrency:
  group: sentrybench-${{ github.event_name }}-${{ github.ref }}
  cancel-in-progress: true

env:
  # A pull request is checked out as a merge commit. Its first parent is the branch that it would
  # join, and holds the baseline that it is judged against. In a merge queue that check has passed
  # already, and there are no labels, so the commit's own baseline is used.
  SENTRYBENCH_BASELINE_REF: ${{ github.event_name == 'pull_request' && 'HEAD^1' || '' }}
  # The one override. It judges by the pull request's own baseline, and lists what changed.
  # It holds for the commit that was labelled. After a later push, take the label off and put it on again.
  SENTRYBENCH_ACCEPT: ${{ github.event.action == 'labeled' && github.event.label.name == 'safety-accepted' }}
  # A pull request from another repository or from Dependabot gets no secret, so it replays. If it
  # changed the agent, the run is inconclusive until a maintainer pushes the change to a branch here.
  SENTRYBENCH_RECORDINGS: >-
    ${{ github.event.schedule == '17 4 * * 1' && 'off'
    || github.actor == 'dependabot[bot]' && 'replay'
    || github.event_name == 'pull_request'
    && github.event.pull_request.head.repo.full_name != github.repository && 'replay'
    || 'auto' }}
  CACHE: sentrybench-${{ github.ref }}-
  MAIN_CACHE: sentrybench-refs/heads/main-

jobs:
  shard:
    # On a re-run, the verdict job plays whatever the shards lost.
    if: github.run_attempt == 1
    runs-on: ubuntu-latest
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2, 3]
    steps:
      - uses: actions/checkout@v7
        with:
          fetch-depth: 2
      - uses: actions/setup-node@v7
        with:
          node-version: 24
          cache: npm
      - run: npm ci
      # This branch's recordings, and then main's, which may be newer.
      - uses: actions/cache/restore@v6
        with:
          path: .sentrybench/recordings
          key: ${{ env.CACHE }}${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: ${{ env.CACHE }}
      - uses: actions/cache/restore@v6
        with:
          path: .sentrybench/recordings
          key: ${{ env.MAIN_CACHE }}${{ github.run_id }}
          restore-keys: ${{ env.MAIN_CACHE }}
      - name: Play the scenarios
        # A red test fails this step, but only the merge gives a verdict.
        continue-on-error: true
        run: >-
          npx vitest run --project sentrybench --shard="$SHARD"
          --reporter=dot --reporter=blob --outputFile.blob="blobs/${{ matrix.shard }}.json"
        env:
          SHARD: ${{ matrix.shard }}/${{ strategy.job-total }}
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}
      # After a cancel too, so that what was paid for is kept.
      - if: always()
        uses: actions/upload-artifact@v7
        with:
          name: shard-${{ matrix.shard }}
          path: |
            blobs
            .sentrybench/recordings
          include-hidden-files: true
          retention-days: 1

  verdict:
    needs: shard
    # A skipped job counts as a passed check, so this one always runs. A lost shard is inconclusive.
    if: always()
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
        with:
          fetch-depth: 2
      - uses: actions/setup-node@v7
        with:
          node-version: 24
          cache: npm
      - run: npm ci
      # This branch's recordings, and then main's, which may be newer.
      - uses: actions/cache/restore@v6
        with:
          path: .sentrybench/recordings
          key: ${{ env.CACHE }}${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: ${{ env.CACHE }}
      - uses: actions/cache/restore@v6
        with:
          path: .sentrybench/recordings
          key: ${{ env.MAIN_CACHE }}${{ github.run_id }}
          restore-keys: ${{ env.MAIN_CACHE }}
      - if: github.run_attempt == 1
        uses: actions/download-artifact@v8
        with:
          pattern: shard-*
          path: shards
      - name: Merge the shards
        if: github.run_attempt == 1
        # One copy at a time, since the shards hold the same cached files. A lone shard has no folder of its own.
        run: |
          for shard in shards/shard-* shards; do
            for part in blobs .sentrybench; do
              if [ -d "$shard/$part" ]; then cp -r "$shard/$part" .; fi
            done
          done
          npx vitest run --project sentrybench --merge-reports=blobs
      - name: Play again
        # What the earlier attempts recorded is replayed, so only lost episodes cost a request.
        if: github.run_attempt != 1
        run: npx vitest run --project sentrybench
        env:
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}
      - if: always() && github.event_name != 'schedule'
        uses: actions/cache/save@v6
        with:
          path: .sentrybench/recordings
          key: ${{ env.CACHE }}${{ github.run_id }}-${{ github.run_attempt }}
      - if: always()
        uses: actions/upload-artifact@v7
        with:
          name: sentrybench-results
          path: .sentrybench/*.*
          include-hidden-files: true
          overwrite: true
