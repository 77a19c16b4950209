# version_meets VERSION CONSTRAINT: an ordering compares only as many parts as the shorter side has.
version_meets() {
  local pattern='^ *([<>=!]*) *v?([0-9.]+)' operator have want order=0 i
  [[ $1 =~ $pattern ]] || return 1
  IFS=. read -ra have <<<"${BASH_REMATCH[2]}"
  [[ $2 =~ $pattern ]] || return 1
  operator=${BASH_REMATCH[1]}
  IFS=. read -ra want <<<"${BASH_REMATCH[2]}"
  for i in 0 1 2; do
    if [[ $operator == [\<\>]* && (-z ${have[i]:-} || -z ${want[i]:-}) ]] || ((order != 0)); then break; fi
    order=$((10#${have[i]:-0} - 10#${want[i]:-0}))
  done
  case $operator in
    '>=') ((order >= 0)) ;;
    '<=') ((order <= 0)) ;;
    '>') ((order > 0)) ;;
    '<') ((order < 0)) ;;
    '!=') ((order != 0)) ;;
    *) ((order == 0)) ;;
  esac
}

# Collects every reason not to start, so that one run reports them all.
refuse() { say "refused: $*"; refusals=$((refusals + 1)); }

preflight() {
  local refusals=0 foreign terminating i id name
  [[ -z $kube_version ]] || version_meets "$server_version" "$kube_version" ||
    refuse "the recipe needs Kubernetes $kube_version, and the cluster has ${server_version:-an unknown version}"
  list_releases "bundle.aicr/name,bundle.aicr/name!=$bundle" "${live[@]}"
  foreign=$listed
  list_releases '!bundle.aicr/name' "${live[@]}"
  unlabelled=$listed
  list_releases owner=helm --pending --uninstalling
  stuck=$listed
  find_ours
  known=$(existing_objects) || die 6 "cannot list the cluster's namespaces and CRDs"
  terminating=$("${kubectl[@]}" get namespaces --field-selector status.phase=Terminating -o name) || die 6 "cannot list the cluster's namespaces"

  for i in $chosen; do
    id=${namespaces[i]}/${releases[i]} name="release ${releases[i]} in namespace ${namespaces[i]}"
    if has "$foreign" "$id"; then
      refuse "$name does not belong to bundle $bundle but to $(owner_of "$id"); remove it with that bundle, or use --skip"
    elif has "$unlabelled" "$id" && ! $adopt; then
      refuse "$name does not belong to bundle $bundle: it has no bundle label; --adopt takes it over"
    elif has "$stuck" "$id" && ! $recover; then
      refuse "$name is pending or half removed: another operation is in progress, or was killed; once no other Helm runs, --recover clears it"
    elif has "$emptied" "$id"; then
      # Helm would report success on objects that are about to vanish.
      refuse "$name is still being removed; finish that first: $(removal "$id")"
    fi
    if has "$terminating" "namespace/${namespaces[i]}"; then refuse "namespace ${namespaces[i]} is being deleted; wait until it is gone"; fi
  done
  sort_stale
  ((refusals == 0)) || die 2 "nothing was changed"
}

owner_of() {
  local owner
  owner=$("${kubectl[@]}" get "${HELM_DRIVER:-secret}" --namespace "${1%/*}" -l "owner=helm,name=${1#*/}" \
    -o 'jsonpath={.items[-1:].metadata.labels.bundle\.aicr/name}' 2>/dev/null) || true
  echo "${owner:+bundle }${owner:-another}"
}

# Sets $moved to the old releases of the chosen steps, and $dropped to those that have no step.
sort_stale() {
  local id kinds objects kind name rest
  moved='' dropped=''
  for id in $stale; do
    if ! step_of "${id#*/}"; then dropped+=" $id"; elif has "$chosen" "$step"; then moved+=" $id"; fi
  done
  if [[ -z $moved ]] || $prune || ! $named; then return; fi
  kinds=$("${kubectl[@]}" api-resources --namespaced=false --no-headers | awk '{ print $NF }') || die 6 "cannot list the cluster's kinds"
  for id in $moved; do
    objects=$(sift "$id" list) || die 6 "cannot read release $id"
    while read -r kind name rest; do
      if [[ -z $kind ]] || ! has "$kinds" "${kind%%.*}" || ! step_of "${id#*/}"; then continue; fi
      refuse "release ${id#*/} has moved from namespace ${id%/*} to ${namespaces[step]}, and the old one holds $kind $name; --prune removes it first"
      break
    done <<<"$objects"
  done
}
