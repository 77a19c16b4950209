#!/usr/bin/env bash
# Installs or upgrades this bundle's releases, in order. Written by aicr.
set -euo pipefail

folders=() releases=() components=() namespaces=() retries=() needs=() declares=()
# step FOLDER RELEASE COMPONENT NAMESPACE RETRIES NEEDS DECLARED-NAMESPACES
step() { folders+=("$1") releases+=("$2") components+=("$3") namespaces+=("$4") retries+=("$5") needs+=("$6") declares+=("$7"); }
#: data

usage() {
  cat <<'USAGE'
usage: deploy.sh [OPTION]...

  --context NAME     the kubeconfig context; the default is the current one
  --kubeconfig FILE  the kubeconfig; the default is KUBECONFIG
  --dry-run          check, then print the commands instead of running them
  --no-wait          do not wait for a release to become ready
  --timeout TIME     how long each attempt may take, such as 90s or 15m
  --retries N        try a failed step up to N more times
  --best-effort      after a failure, go on with the steps that do not need the failed one
  --only STEPS       run just these steps
  --skip STEPS       leave these steps out
  --from STEP        start at this step
  --adopt            take over releases that have no bundle label
  --recover          clear releases that a killed Helm left pending
  --prune            remove this bundle's releases that it no longer holds (needs aicr bundle --name)

A step is a folder, its number, a release or a component; STEPS may list several, with commas.
USAGE
}

#: include root.sh

#: include verify.sh

#: include preflight.sh

#: include claims.sh

#: include steps.sh

kubeconfig='' context='' retry_limit='' only='' skip='' from=0
# $again repeats this run from any folder and shell.
again=("$here/deploy.sh")
[[ -x $here/deploy.sh ]] || again=(bash "${again[@]}")
again=(${COMPONENT_WAIT_ARGS+env "COMPONENT_WAIT_ARGS=$COMPONENT_WAIT_ARGS"} "${again[@]}")
resume() { printf 'Fix the cause, then resume with:\n  %s' "$(pasteable "${again[@]}" --from "$1")"; }
dry_run=false best_effort=false adopt=false recover=false prune=false
unset AICR_ADOPT AICR_RELABEL AICR_PRINT AICR_PRINTED AICR_TIMEOUT
while (($#)); do
  case $1 in --*=*) set -- "${1%%=*}" "${1#*=}" "${@:2}" ;; esac
  option=$1 value=''
  shift
  case $option in
    --context | --kube-context | --kubeconfig | --timeout | --retries | --only | --skip | --from)
      [[ -n ${1:-} && $1 != --* ]] || die 1 "$option needs a value"
      value=$1
      shift
      ;;
  esac
  case $option in
    --context | --kube-context) context=$value ;;
    --kubeconfig) kubeconfig=$value ;;
    --dry-run) dry_run=true ;;
    --no-wait) export COMPONENT_WAIT_ARGS='' ;;
    --timeout) AICR_TIMEOUT=$(duration "$option" "$value"); export AICR_TIMEOUT ;;
    --retries) [[ $value =~ ^[0-9]{1,4}$ ]] || die 1 "--retries needs a number from 0 to 9999"; retry_limit=$((10#$value)) ;;
    --best-effort) best_effort=true ;;
    --only) only+=" $(steps_named "$value")" ;;
    --skip) skip+=" $(steps_named "$value")" ;;
    --from) [[ $value != *,* ]] || die 1 "--from takes one step"; from=$(steps_named "$value"); from=${from%% *} ;;
    --adopt) adopt=true ;;
    --recover) recover=true ;;
    --prune) prune=true ;;
    -h | --help) usage; exit 0 ;;
    *) usage >&2; die 1 "unknown argument: $option" ;;
  esac
  case $option in --from | --context | --kube-context | --kubeconfig) ;; *) again+=("$option" ${value:+"$value"}) ;; esac
done

chosen=''
for ((i = from; i < ${#folders[@]}; i++)); do
  if ! has "$skip" "$i" && { [[ -z $only ]] || has "$only" "$i"; }; then chosen+=" $i"; fi
done
[[ -n $chosen ]] || die 1 "these options leave no step to run"
if $prune && ! $named; then die 1 "--prune needs a bundle built with --name, other than default: two unnamed bundles cannot be told apart"; fi
# With DRY_RUN_FLAG, Helm itself plays each step, and nothing else may change the cluster either.
print_only=$dry_run
#: include dry.sh
[[ -z $dry ]] || dry_run=true again=(env "DRY_RUN_FLAG=$DRY_RUN_FLAG" "${again[@]}")

verify
# KUBECONFIG_FLAG may still be set on a resume, and only the option wins over it.
[[ ${KUBECONFIG_FLAG:-} != *--kubeconfig* ]] && pin_kubeconfig=false || pin_kubeconfig=true
connect "$kubeconfig" "$context"
if $pin_kubeconfig; then again+=(--kubeconfig "$KUBECONFIG"); fi
again+=(${HELM_KUBECONTEXT:+--context "$HELM_KUBECONTEXT"})
preflight
report_stale

# An old release and its moved successor would both claim the cluster-scoped objects.
if $prune && ! remove "$moved"; then die 1 "a moved release could not be removed. $(resume "${folders[from]}")"; fi

failed='' first_failed='' count=0
for i in $chosen; do
  say "==> [$((i + 1))/${#folders[@]}] ${folders[i]} (component ${components[i]}, namespace ${namespaces[i]})"
  unmet=''
  for release in ${needs[i]}; do if has "$failed" "$release"; then unmet=$release; fi; done
  if [[ -n $unmet ]]; then
    say "${folders[i]} is skipped: it needs $unmet"
  elif run_step "$i"; then
    count=$((count + 1))
    continue
  elif $best_effort; then
    say "${folders[i]} failed; going on"
  else
    die 1 "step ${folders[i]} failed. $(resume "${folders[i]}")"
  fi
  failed+=" ${releases[i]}" first_failed=${first_failed:-${folders[i]}}
done
[[ -z $failed ]] || die 1 "failed or skipped:$failed. $(resume "$first_failed")"
if $prune && ! remove "$dropped"; then die 1 "every step succeeded, but not every old release could be pruned"; fi

if $dry_run; then say "Dry run: nothing was changed."; else say "Bundle $bundle: $count of ${#folders[@]} steps ran and succeeded."; fi
