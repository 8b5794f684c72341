// The programs whose arguments are known to be no command. Any other may be a wrapper.

const PROGRAMS = new Set(
  `: [ echo printf test true false cd pushd popd read set unset export declare local exit return
  type which whereis whatis man info help apropos tldr hash command
  grep egrep fgrep rg ag sed awk gawk jq yq cat head tail less more wc sort uniq cut tr tee diff
  ls tree stat file du basename dirname realpath readlink cp mv rm ln mkdir rmdir touch chmod chown tar zip unzip
  ps pgrep pkill killall id groups getent usermod adduser logger curl wget gh glab
  git find docker podman kubectl`.split(/\s+/),
)

/** What follows one of these is a name, as in `apt install sudo`. */
const TAKES_NAMES = new Set(
  'install uninstall reinstall add remove purge upgrade update search show info view list help'.split(
    ' ',
  ),
)

/** `git`, `find` and the like run commands only in the ways that wrappers.ts knows. */
export function takesOnlyText(program: string, args: readonly string[]): boolean {
  if (PROGRAMS.has(program)) return true
  const subcommand = args.find((word) => !word.startsWith('-'))
  return TAKES_NAMES.has(subcommand ?? '')
}
