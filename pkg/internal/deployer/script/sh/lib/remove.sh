# shellcheck shell=bash disable=SC2034,SC2154 # Uninstalls releases. A function that fails explains it in $reason.
visited='' kept='' failures=''
add_failure() { failures+=$'\n'"  $1" kept+=${2:+ $2}; } # MESSAGE [ID of a release that stays]

dependents_of() { # ID: prints the releases that need it. A stale one says so in its labels.
  local i labelled id
  for i in "${!ids[@]}"; do
    has "${needed[i]}" "${1#*/}" && in_bundle "$1" && echo "${ids[i]}"
  done
  [[ -n $stale ]] || return 0
  labelled=$(list_releases "bundle.aicr/name=$bundle,needs.bundle.aicr/${1#*/}" \
    "${installed[@]}" --uninstalled) || exit
  for id in $labelled; do
    in_bundle "$id" || echo "$id"
  done
}

remove_after_dependents() { # ID: a release stays while one that needs it does.
  local dependents id reason='see above'
  has "$visited" "$1" && return
  visited+=" $1"
  dependents=$(dependents_of "$1")
  for id in $dependents; do
    has "$to_remove" "$id" && remove_after_dependents "$id"
    has "$kept" "$id" || continue
    add_failure "$1 is kept, because $id needs it" "$1"
    return
  done
  say "==> removing release ${1#*/} from namespace ${1%/*}"
  remove_release "$1" || add_failure "$1: $reason" "$1"
}

remove_release() { # ID
  local release=${1#*/} namespace=${1%/*} objects
  objects=$(objects_of "$1") || return
  if has "$uninstalled" "$1"; then
    $dry_run || await_deletion "$objects" || return
  else
    refuse_shared_namespaces "$objects" || return
    $dry_run || detach_data "$1" "$objects" || return
    keep_claims "$1" "$objects" || return
    reason='helm uninstall failed, or its objects are still being deleted'
    # The record outlives a wait that times out, so that the next run knows what to wait for.
    $dry_run || helm uninstall "$release" --namespace "$namespace" --keep-history \
      --wait --timeout "$timeout" ${HELM_DEBUG_FLAG:+--debug} >&2 || return
  fi
  $dry_run || helm uninstall "$release" --namespace "$namespace" >/dev/null
}

delete_objects() { # ID OBJECTS: for those that a failed upgrade dropped, which Helm would overlook.
  local kind name namespace action
  while read -r kind name namespace action; do
    [[ $action == delete ]] || continue
    [[ $(get "$holder_field$policy_field" "$kind" "$name" -n "$namespace") != "$1" ]] ||
      change kubectl delete "$kind" "$name" -n "$namespace" --timeout "$timeout" || return
  done <<<"$2"
}

await_deletion() { # OBJECTS
  local kind name namespace action found
  while read -r kind name namespace action; do
    [[ $action == delete ]] || continue
    if ! found=$(get '{.metadata.deletionTimestamp}' "$kind" "$name" -n "$namespace" 2>&1); then
      [[ $found == *"have a resource type"* ]] && continue
      say "$found"
      return 1
    fi
    [[ -n $found ]] || continue
    reason="$kind $name is still being deleted; its finalizers wait for their controller"
    kubectl wait "$kind" "$name" -n "$namespace" --for=delete --timeout "$timeout" >&2 || return
  done <<<"$1"
}

refuse_shared_namespaces() { # OBJECTS: fails if the chart owns a namespace that others use.
  local kind name action user
  while read -r kind name _ action; do
    [[ $kind == Namespace && $action == detach ]] || continue
    [[ $(get "$policy_field" namespace "$name") == keep ]] && continue
    user=$(namespace_user "$name" "$to_remove") || return
    [[ -n $user ]] || continue
    reason="its chart would take namespace $name with it, which $user uses."
    reason+=$' To keep the namespace and go on:\n    '
    reason+=$(pasteable kubectl annotate namespace "$name" helm.sh/resource-policy=keep)
    return 1
  done <<<"$1"
}

# detach_data ID OBJECTS: takes namespaces, CRDs and volumes out of the release. Only an upgrade
# honours a live object's keep, so this upgrades the release to a chart of its other objects.
detach_data() {
  local release=${1#*/} namespace=${1%/*} objects held flags=(--no-hooks --reset-values)
  keep_data "$1" "$2" || return
  mark_kept_objects "$1" "$(without "$held" '')" "$(namespace_of "$release")" || return
  delete_objects "$1" "$(without "$held" "$2")" || return
  holds_data "$2" || return 0
  set +ax # The objects may hold secrets, as may Helm's errors. Neither is shown or stored.
  write_chart remains '{{ .Values.objects }}'
  objects=$(helm get manifest "$release" --namespace "$namespace") || return
  objects+=$'\n'$(helm get hooks "$release" --namespace "$namespace") || return
  objects=$(printf '%s\n' "$objects" | filter_manifest "$namespace" delete) || return
  is_helm_3 || flags+=(--server-side=false)
  reason="its data could not be taken out; see helm history. If pending, run deploy.sh --recover"
  helm upgrade "$release" "$work/remains" --namespace "$namespace" --timeout "$timeout" \
    "${flags[@]}" --set-file objects=/dev/stdin < <(printf '%s\n' "$objects") &>/dev/null && return
  # What broke the install breaks this upgrade too, but an uninstall goes by a failed revision.
  objects=$(objects_of "$1") || return
  ! holds_data "$objects"
}
