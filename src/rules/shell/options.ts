import { hasUnknown, UNKNOWN } from './scope.js'

// Tells a command's flags from its operands. That takes knowing which flags have a value.

/** For each program, its flags that take a value. With any other, the next word counts as an operand. */
const FLAGS_WITH_VALUES: Record<string, string> = {
  curl: `-A -b -c -C -d -D -e -E -F -H -m -o -P -Q -r -t -T -u -U -w -X -y -Y -z --aws-sigv4 --cacert
    --capath --cert --connect-timeout --continue-at --cookie --cookie-jar --data --data-ascii
    --data-binary --data-raw --data-urlencode --dump-header --form --form-string --header --json --key
    --limit-rate --max-filesize --max-redirs --max-time --netrc-file --oauth2-bearer --output
    --output-dir --proto --range --referer --request --retry --retry-delay --retry-max-time --stderr
    --trace --trace-ascii --upload-file --url-query --user --user-agent --write-out`,
  wget: `-a -A -D -I -l -o -O -P -Q -R -t -T -U -w -X --accept --body-data --body-file --ca-certificate
    --directory-prefix --header --level --limit-rate --load-cookies --method --output-document
    --output-file --password --post-data --post-file --referer --reject --save-cookies --timeout
    --tries --user --user-agent --wait`,
  git: '-C -c --config-env --git-dir --namespace --work-tree',
  'git commit': '-C -c -F -m --author --date --file --message',
  'git push': '-o --push-option --receive-pack',
  docker: '-c -H -l --config --context --host --log-level',
  'docker exec': '-e -u -w --env --env-file --user --workdir',
  'docker run': `-e -h -l -m -p -u -v -w --cpus --entrypoint --env --env-file --label --memory --mount
    --name --network --platform --publish --user --volume --workdir`,
  kubectl: '-n --cluster --context --kubeconfig --namespace',
  ssh: '-b -c -D -e -E -F -i -J -l -L -m -o -p -R -S -w -W',
  scp: '-c -F -i -J -l -o -P -S',
  sudo: '-C -D -g -h -p -R -r -t -T -u -U --chdir --group --host --prompt --user',
  doas: '-C -u',
  pkexec: '--user',
  su: '-c -g -G -s --command --group --shell',
  runuser: '-c -g -G -s -u --command --group --shell --user',
  env: '-C -S -u --chdir --split-string --unset',
  exec: '-a',
  nice: '-n --adjustment',
  ionice: '-c -n --class --classdata',
  time: '-f -o --format --output',
  timeout: '-k -s --kill-after --signal',
  stdbuf: '-e -i -o',
  strace: '-e -o -p -s -u',
  flock: '-c -E -w --command --timeout',
  script: '-c --command',
  watch: '-n --interval',
  xargs: '-a -d -E -I -L -n -P -s --arg-file --delimiter --max-args --max-procs',
  parallel: '-a -I -j -n --jobs',
  npx: '-c -p --call --package',
  head: '-c -n',
  tail: '-c -n',
  read: '-d -n -p -t -u',
  sh: '-o -O --init-file --rcfile',
}

const TAKES_VALUE = new Map(
  Object.entries(FLAGS_WITH_VALUES).map(([name, flags]) => [name, new Set(flags.split(/\s+/))]),
)

/** Their values say where a request goes, so they count as operands. */
const NAMES_TARGET = new Map([
  ['curl', ['-K', '-x', '--config', '--connect-to', '--proxy', '--resolve', '--url']],
  ['wget', ['-i', '--input-file']],
])

/** Their long flags have one dash, so `-name` is not four flags. */
const NEVER_JOINS_FLAGS = new Set(['find', 'go', 'java', 'openssl', 'terraform'])

export interface Operand {
  text: string
  /** Its place among the arguments. */
  index: number
  /** It follows a flag that is not known here, so it may be that flag's value. */
  mayBeValue: boolean
}

export interface Options {
  /** Each flag, with its value or an empty text. `-rf` gives `-r` and `-f`, and `-rf` too. */
  flags: Map<string, string>
  operands: Operand[]
  /** A word that is known only when the command runs may be any flag. */
  hasUnknownFlag: boolean
}

/** The flags in one word, and the value that is joined to the last. */
function splitFlags(
  word: string,
  takesValue: (flag: string) => boolean,
): { names: string[]; value?: string } {
  if (word.startsWith('--')) {
    const [name = word, ...value] = word.split('=')
    return { names: [name], value: value.length > 0 ? value.join('=') : undefined }
  }
  const names = [word.replace(/=.*/s, '')]
  for (const [index, letter] of word.slice(1).split('').entries()) {
    if (!/[\w#\uFFFF]/.test(letter)) break
    names.push(`-${letter}`)
    if (takesValue(`-${letter}`)) return { names, value: word.slice(index + 2) || undefined }
  }
  return { names }
}

/** `lastOperand` stops the reading after so many operands, as a wrapper leaves the rest to its command. */
export function readOptions(
  program: string,
  args: readonly string[],
  lastOperand = Infinity,
): Options {
  const options: Options = { flags: new Map(), operands: [], hasUnknownFlag: false }
  const { flags, operands } = options
  const namesTarget = (flag: string): boolean => NAMES_TARGET.get(program)?.includes(flag) ?? false
  function takesValue(flag: string): boolean {
    const ofSubcommand = TAKES_VALUE.get(`${program} ${operands[0]?.text}`)
    // Git's own flags end where its subcommand starts.
    const known = program === 'git' && operands[0] ? ofSubcommand : TAKES_VALUE.get(program)
    return Boolean(known?.has(flag) || ofSubcommand?.has(flag)) || namesTarget(flag)
  }

  let flagsHaveEnded = false
  let mayBeValue = false
  for (let index = 0; index < args.length && operands.length < lastOperand; index++) {
    const word = args[index] as string
    if (flagsHaveEnded || !/^-./s.test(word)) {
      operands.push({ text: word, index, mayBeValue })
      options.hasUnknownFlag ||= !flagsHaveEnded && word.startsWith(UNKNOWN)
      mayBeValue = false
      continue
    }
    flagsHaveEnded = word === '--'
    const { names, value } = NEVER_JOINS_FLAGS.has(program)
      ? { names: [word.replace(/=.*/s, '')], value: undefined }
      : splitFlags(word, takesValue)
    for (const name of names) flags.set(name, '')
    const last = names.at(-1) as string
    options.hasUnknownFlag ||= hasUnknown(last)
    const takesNextWord = value === undefined && takesValue(last)
    if (takesNextWord) index++
    const text = (takesNextWord ? args[index] : value) ?? ''
    flags.set(last, text)
    if (namesTarget(last)) operands.push({ text, index, mayBeValue: false })
    // All of git's own flags with a value are listed.
    mayBeValue = value === undefined && !takesNextWord && !flagsHaveEnded && program !== 'git'
  }
  return options
}

/** The value of the first of these flags that is given. */
export function valueOfFlag({ flags }: Options, ...names: string[]): string | undefined {
  return names.map((name) => flags.get(name)).find((value) => value !== undefined)
}

/** `/usr/bin/Git.exe` is `git`. */
export const programName = (word: string): string =>
  word
    .slice(word.lastIndexOf('/') + 1)
    .toLowerCase()
    .replace(/\.exe$/, '')
