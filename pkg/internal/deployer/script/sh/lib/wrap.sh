# shellcheck shell=bash disable=SC1091,SC2034,SC2154 # For a folder's wrap.sh, which stands in front of Helm.
set +ax # Neither a trace nor the environment may hold a secret.
source "$(dirname -- "${BASH_SOURCE[0]}")/common.sh" || exit 4
load cluster objects render
# The other scripts also ask which secrets are missing, and for the chart's CRDs.
request=${1:-}
has 'helm missing write_crds' "$request" || die 1 "usage: wrap.sh helm ARGUMENT...
It runs helm upgrade, template, lint or diff with this release's secret values and patches."
folder=$(CDPATH='' cd -- "$(dirname -- "${BASH_SOURCE[1]}")" && pwd)
set -f
make_work_dir || exit

read_command() { # ARGUMENT...: finds Helm's command, and the cluster that it is for.
  local word previous=''
  for word; do
    case $previous in
      --kube-context) HELM_KUBECONTEXT=$word ;;
      --kubeconfig) export KUBECONFIG=$word ;;
      *) has 'upgrade template lint diff' "$word" && command=${command:-$word} ;;
    esac
    case $word in
      --kube-context=*) HELM_KUBECONTEXT=${word#*=} ;;
      --kubeconfig=*) export KUBECONFIG=${word#*=} ;;
      --dry-run=none | --dry-run=false) ;;
      --dry-run*) dry_run=true ;;
      --output-dir*) writes_files=true ;;
    esac
    previous=$word
  done
  use_context "${HELM_KUBECONTEXT:-}"
}

command='' writes_files=false value_count=0 refusal=2
read_command "$@"
[[ $request == missing || -n $command ]] || die 1 "it runs only upgrade, template, lint and diff"
[[ $command != diff ]] || refusal=1 # From helm diff, 2 means that something has changed.

# with_values COMMAND...: adds a values file for each secret source. Each is a pipe, so no value is
# in a file or on the command line.
with_values() {
  local i first_fd=30 status=0
  for ((i = 0; i < value_count; i++)); do
    eval "exec $((first_fd + i))< <(print_values $i)"
    set -- "$@" --values "/dev/fd/$((first_fd + i))"
  done
  "$@" || status=$?
  for ((i = 0; i < value_count; i++)); do
    eval "exec $((first_fd + i))<&-"
  done
  return "$status"
}

# render_apart helm template...: sets $templates to the chart's objects and hooks, and $crds to its
# crds/. Those come first. A comment in one may name a template, so the comments are only counted.
unset templates crds # They would be exported if the environment had them.
render_apart() {
  local extra
  templates=$(with_values "$@") || return
  crds=$(with_values "$@" --include-crds) || return
  extra=$(($(count_sources "$crds") - $(count_sources "$templates")))
  crds=$(printf '%s\n' "$crds" | awk -v extra="$extra" '/^---/ { begun = 1 }
    /^# Source: / && ++seen > extra { ended = 1 } begun && !ended')
}

count_sources() { printf '%s\n' "$1" | awk '/^# Source: / { seen++ } END { print seen + 0 }'; }

# write_crds helm template... --include-crds --output-dir DIR: writes no template, which may hold a
# secret.
write_crds() {
  local directory=${!#}/chart/crds
  render_apart "${@:1:$#-3}" || return
  [[ $crds == *kind* ]] || return 0
  mkdir -p "$directory"
  printf '%s\n' "$crds" >"$directory/all.yaml"
}

run() { # COMMAND...: what with_secrets and with_patches lead up to.
  case $request in
    helm) with_values "$@" ;;
    write_crds) "$@" ;;
  esac
}
