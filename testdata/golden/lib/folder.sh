# shellcheck shell=bash disable=SC1091,SC2015,SC2034,SC2046,SC2086,SC2154 # For the scripts in a step's folder.
# Loading it picks the cluster, enters that folder and reads its upstream.env. deploy.sh and aicr
# sync pass their options, and what they have already looked up, in the AICR_ variables.
source "$(dirname -- "${BASH_SOURCE[0]}")/common.sh" || exit 4
(($# == 0)) || reject "${0##*/} takes no arguments; deploy.sh has the options"
load cluster chart objects data
read_cluster_variables
read_dry_run_flag
CDPATH='' cd -- "$(dirname -- "${BASH_SOURCE[1]}")" || exit
set -f
make_work_dir || exit
[[ -z ${AICR_PRINT:-} ]] || dry_run=true
[[ ! -f upstream.env ]] || read_upstream || exit

check_owner() { # BUNDLE NAMESPACE RELEASE: stops if the release exists without the bundle's label.
  local foreign selector="${AICR_ADOPT:+bundle.aicr/name,}bundle.aicr/name!=$1"
  [[ -z ${AICR_SYNC:-}${AICR_RENDER:-} ]] || return 0
  foreign=$(find_release "$2" "$3" --selector "$selector")
  [[ -z $foreign ]] ||
    reject "release $3 in namespace $2 does not belong to bundle $1; it is left alone"
}

run() { # COMMAND...: under deploy.sh --dry-run, only prints it.
  [[ -z ${AICR_PRINT:-} ]] || set -- printf '(cd %q && %s)\n' "$PWD" "$(pasteable "$@")"
  "$@"
}

run_script() {
  [[ -n ${AICR_RENDER:-} ]] || run env ${HELM_KUBECONTEXT:+"HELM_KUBECONTEXT=$HELM_KUBECONTEXT"} \
    ${DRY_RUN_FLAG:+DRY_RUN_FLAG=--dry-run} "$BASH" "$1"
}

# with_options helm upgrade --install RELEASE...: runs it, amended by the user's options and
# variables. It leaves another owner's release alone, and keeps the data that the chart has dropped.
with_options() {
  local word previous='' command=() bundle namespace release found
  for word; do
    [[ $previous == --timeout ]] && word=${AICR_TIMEOUT:-$word}
    [[ $previous == --namespace ]] && namespace=$word
    [[ $previous == --install ]] && release=$word
    [[ $word =~ ^bundle.aicr/name=([^,]+) ]] && bundle=${BASH_REMATCH[1]}
    previous=$word
    if [[ $word == --create-namespace ]]; then # Helm 4 would erase an existing namespace's labels.
      found=${AICR_NAMESPACE_EXISTS:-$(kubectl get ns "$namespace" --ignore-not-found -o name)}
      [[ ${found:-false} != false ]] || has "${AICR_PRINTED:-}" "$namespace" && continue
    fi
    [[ $word == --wait && -n ${COMPONENT_WAIT_ARGS+set} ]] || command+=("$word")
  done
  if [[ -n ${AICR_RENDER:-} ]]; then
    print_objects "${command[@]}"
    return
  fi
  check_owner "$bundle" "$namespace" "$release"
  keeping_data "$namespace/$release" $waiting run "${command[@]}" ${COMPONENT_WAIT_ARGS:-} \
    $DRY_RUN_FLAG ${HELM_DEBUG_FLAG:-} $(force_conflicts)
}

# print_objects helm upgrade...: Helm tries no release that is pending, that has a kind which is yet
# to come, or that is yet to be given an object.
print_objects() {
  "$@" --dry-run=server 2>"$work/log" | sed '1,/^MANIFEST:$/d; /^NOTES:$/,$d' && return
  grep -Eq 'no matches for kind|is in progress|invalid ownership' "$work/log" ||
    reject "$(<"$work/log")"
  read_capabilities
  template_for "$@" --no-hooks "${capabilities[@]}"
}

apply_namespaces() { # FILE FIELD-MANAGER: overrides another step's label, but no stranger's.
  local apply=(kubectl apply --server-side --field-manager "$2" -f "$1") conflicts
  [[ -z ${AICR_RENDER:-} ]] || return 0
  conflicts=$("${apply[@]}" --dry-run=server 2>&1 | grep -Eo 'conflicts? with "[^"]*' || true)
  [[ -z ${AICR_RELABEL:-} ]] && grep -qv "\"${2%/*}/" <<<"$conflicts" || apply+=(--force-conflicts)
  run "${apply[@]}" ${DRY_RUN_FLAG:+--dry-run=server}
}

apply_crds_of() { # helm template...: rendering picks the subcharts that the values enable.
  local files file flags=(--server-side --force-conflicts --field-manager helm)
  read_capabilities
  "$@" "${capabilities[@]}" --include-crds --output-dir "$work" >/dev/null
  cd "$work" || exit
  files=$(find . -name templates -prune -o -type f -path '*/crds/*' -print)
  [[ -n $files ]] || return 0
  while IFS= read -r file; do
    flags+=(-f "$file")
  done <<<"$files"
  kubectl apply "${flags[@]}" ${DRY_RUN_FLAG:+--dry-run=server}
}
