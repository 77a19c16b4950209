#!/usr/bin/env bash
# Removes this bundle's releases, last first, and leaves the namespaces. Written by aicr.
set -euo pipefail

folders=()
step() { folders+=("$1"); }
bundle='default'
namespaces='shop'
step '001-web'

here=$(CDPATH='' cd -- "$(dirname -- "${BASH_SOURCE[0]}")" && pwd)
say() { printf '%s\n' "$*" >&2; }
# die STATUS MESSAGE
die() { say "${0##*/}: $2"; exit "$1"; }
need() { command -v "$1" >/dev/null || die 1 "$1 is not on PATH"; }
trap 'exit 130' INT
trap 'exit 143' TERM

usage() {
  cat <<'USAGE'
usage: undeploy.sh [--keep-namespaces]

  --keep-namespaces  leave namespaces in place, which is also the default

The cluster is the one that Helm would use: see KUBECONFIG and HELM_KUBECONTEXT.
USAGE
}

while (($#)); do
  case $1 in
    --keep-namespaces) ;;
    -h | --help) usage; exit 0 ;;
    *) usage >&2; die 1 "unknown argument: $1" ;;
  esac
  shift
done

need helm
total=${#folders[@]}
# A failure stops the run: what is left may still need the operators installed before it.
for ((i = total - 1; i >= 0; i--)); do
  say "==> [$((total - i))/$total] ${folders[i]}"
  "$BASH" "$here/${folders[i]}/undeploy.sh" ||
    die 1 "step ${folders[i]} failed. Fix the cause and run $0 again; finished steps are safe to repeat."
done
say "Bundle $bundle: $total of $total steps succeeded. These namespaces are not deleted: $namespaces"
