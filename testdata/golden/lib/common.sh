# shellcheck shell=bash disable=SC1090,SC2015,SC2034 # Messages, lists, signals, and the checked loading of lib/.
set -euo pipefail
root=$(CDPATH='' cd -- "$(dirname -- "${BASH_SOURCE[0]}")/.." && pwd)
rebuild="write the bundle again with 'aicr bundle'" child=''
sha256=(sha256sum)
command -v sha256sum >/dev/null || sha256=(shasum -a 256)

say() { printf '%s\n' "$*" >&2; }

die() { # STATUS MESSAGE...
  say "${0##*/}: ${*:2}"
  exit "$1"
}

reject() { # MESSAGE...: status 2 tells deploy.sh that another attempt is of no use.
  say "$@"
  exit 2
}

# has LIST WORD: spaces or line ends separate the words of a list.
has() { [[ " ${1//$'\n'/ } " == *" $2 "* ]]; }

stoppable() { # PROGRAM...: Bash would hold a signal back until a foreground program has ended.
  (trap - INT && exec "$@") <&0 &
  local child=$!
  wait "$child"
}

stop() { # STATUS: lets the program end, so that no release stays pending, and runs $on_stop.
  local finish=${on_stop:-true} on_stop='' # A second signal must not start it again.
  [[ -n $child ]] && kill "$child" 2>/dev/null && wait "$child" || true
  ($finish) || true
  exit "$1"
}
trap 'stop 130' INT
trap 'stop 143' TERM

make_work_dir() {
  work=$(mktemp -d "${TMPDIR:-/tmp}/aicr.XXXXXX") || return
  trap 'rm -rf "$work"' EXIT
}

check_sums() { # LINES of checksums.txt
  local report
  command -v "${sha256[0]}" >/dev/null || die 1 "neither sha256sum nor shasum is on PATH"
  report=$(cd "$root" && LC_ALL=C "${sha256[@]}" -c - <<<"$1" 2>&1) && return
  grep -v ': OK$' <<<"$report" >&2 || true
  die 4 "the bundle does not match checksums.txt; $rebuild"
}

load() { # NAME...: checks all of lib/ first. Only deploy.sh insists on having checksums.txt.
  local sums name
  sums=$(grep -Es '^[0-9a-f]{64}  lib/' "$root/checksums.txt") && check_sums "$sums"
  for name; do
    source "$root/lib/$name.sh" || exit 4
  done
}
