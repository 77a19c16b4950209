# users_of RELEASE: sets $users to the releases that need it. One that has left the bundle says so in its labels.
users_of() {
  local i
  users=''
  for ((i = 0; i < ${#releases[@]}; i++)); do
    if has "${needs[i]}" "${1#*/}" && in_bundle "$1"; then users+=" ${namespaces[i]}/${releases[i]}"; fi
  done
  [[ -n $stale ]] || return 0
  list_releases "bundle.aicr/name=$bundle,needs.bundle.aicr/${1#*/}" "${live[@]}" --uninstalled
  for i in $listed; do if has "$stale" "$i"; then users+=" $i"; fi; done
}

# remove_after_users RELEASE: a release stays while one that needs it does, since that may hold its resources.
remove_after_users() {
  local users user
  if has "$visited" "$1"; then return; fi
  visited+=" $1"
  users_of "$1"
  for user in $users; do
    if has "$doomed" "$user"; then remove_after_users "$user"; fi
    if has "$remaining" "$user"; then
      remaining+=" $1" failures+=$'\n'"  $1 is kept, because $user needs it"
      return
    fi
  done
  say "==> removing release ${1#*/} from namespace ${1%/*}"
  reason='see above'
  remove_release "$1" || remaining+=" $1" failures+=$'\n'"  $1: $reason"
}

remove_all() {
  local visited='' remaining='' id
  for id in $doomed; do remove_after_users "$id"; done
}

remove_release() {
  local release=${1#*/} namespace=${1%/*} objects
  objects=$(sift "$1" list) || return
  if $dry_run; then
    has "$emptied" "$1" || { guard_namespaces "$1" "$objects" && keep_claims "$1" "$objects"; }
    return
  elif has "$emptied" "$1"; then
    await_deletion "$objects" || return
  else
    guard_namespaces "$1" "$objects" && detach "$1" "$objects" && keep_claims "$1" "$objects" || return
    # The record outlives a wait that times out, so that the next run still knows what to wait for.
    reason='helm uninstall failed, or its objects are still being deleted'
    "${helm[@]}" uninstall "$release" --namespace "$namespace" --keep-history --wait --timeout "$timeout" ${HELM_DEBUG_FLAG:+--debug} >&2 || return
  fi
  "${helm[@]}" uninstall "$release" --namespace "$namespace" >/dev/null
}

# await_deletion OBJECTS
await_deletion() {
  local kind name namespace fate found
  while read -r kind name namespace fate; do
    [[ $fate == delete ]] || continue
    if ! found=$("${kubectl[@]}" get "$kind" "$name" --namespace "$namespace" --ignore-not-found -o 'jsonpath={.metadata.deletionTimestamp}' 2>&1); then
      [[ $found == *"have a resource type"* ]] || { say "$found"; return 1; }
    elif [[ -n $found ]]; then
      reason="$kind $name is still being deleted; its finalizers wait for their controller"
      "${kubectl[@]}" wait "$kind" "$name" --namespace "$namespace" --for=delete --timeout "$timeout" >&2 || return
    fi
  done <<<"$1"
}

# guard_namespaces RELEASE OBJECTS: refuses a chart that owns a namespace which others use.
guard_namespaces() {
  local kind name namespace fate policy user
  while read -r kind name namespace fate; do
    [[ $kind == Namespace && $fate == precious ]] || continue
    policy=$("${kubectl[@]}" get namespace "$name" --ignore-not-found -o 'jsonpath={.metadata.annotations.helm\.sh/resource-policy}') || return
    [[ $policy != keep ]] || continue
    user=$(namespace_user "$name" "$doomed") || return
    [[ -n $user ]] || continue
    reason="its chart would take namespace $name with it, which $user uses. To keep the namespace and go on:"
    reason+=$'\n'"    $(pasteable "${kubectl[@]}" annotate namespace "$name" helm.sh/resource-policy=keep)"
    return 1
  done <<<"$2"
}

# detach RELEASE OBJECTS: takes namespaces, CRDs and volumes out of the release, which an uninstall
# would delete. Only an upgrade honours a live object's keep, so it upgrades to a chart without them.
detach() {
  local release=${1#*/} kind name namespace fate notes left
  while read -r kind name namespace fate; do
    [[ $fate == precious || $fate == keep ]] || continue
    notes=(helm.sh/resource-policy=keep "bundle.aicr/release=$1")
    # A chart can hold a namespace that was there before it; only deploy.sh knows which ones it made.
    if [[ $kind == Namespace ]]; then notes+=("bundle.aicr/left-by=$bundle"); else notes+=("bundle.aicr/made-by=$bundle"); fi
    # A moved release's successor can take over only what names its namespace.
    if step_of "$release"; then notes+=("meta.helm.sh/release-namespace=${namespaces[step]}"); fi
    annotate "$kind" "$name" "$namespace" "${notes[@]}" || return
  done <<<"$2"
  grep -q ' precious$' <<<"$2" || return 0
  protect "$1" || return
  mkdir -p "$work/rest/templates"
  printf 'apiVersion: v2\nname: remains\nversion: 0.1.0\n' >"$work/rest/Chart.yaml"
  echo '{{ .Files.Get "objects" }}' >"$work/rest/templates/all.yaml"
  sift "$1" rest >"$work/rest/objects" || return
  notes=(--no-hooks --reset-values --timeout "$timeout")
  [[ $(helm version --short) == v3.* ]] || notes+=(--server-side=false)
  reason="its data could not be taken out of it; if it is pending, run deploy.sh --recover first"
  "${helm[@]}" upgrade "$release" "$work/rest" --namespace "${1%/*}" "${notes[@]}" >/dev/null 2>"$work/log" && return
  # What broke the install breaks this upgrade too, but an uninstall goes by a failed revision as well.
  left=$(sift "$1" list) || return
  if grep -q ' precious$' <<<"$left"; then cat "$work/log" >&2; return 1; fi
}
