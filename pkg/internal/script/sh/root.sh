here=$(CDPATH='' cd -- "$(dirname -- "${BASH_SOURCE[0]}")" && pwd)
say() { printf '%s\n' "$*" >&2; }
# die STATUS MESSAGE
die() { say "${0##*/}: $2"; exit "$1"; }
need() { command -v "$1" >/dev/null || die 1 "$1 is not on PATH"; }
trap 'exit 130' INT
trap 'exit 143' TERM
