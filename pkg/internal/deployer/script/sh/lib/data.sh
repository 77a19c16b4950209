# shellcheck shell=bash disable=SC2016,SC2034,SC2059,SC2154 # Keeps and hands over namespaces, CRDs and volumes.
dry_run_claims='' claim_templates_field='{.spec.volumeClaimTemplates[*].metadata.name}'

keeping_data() { # ID COMMAND...: runs an install or upgrade. Only then is it known what it drops.
  local found held='' now
  found=${AICR_SYNC:-$(find_release "${1%/*}" "${1#*/}")} || return
  [[ -z $found || ${AICR_SYNC:-} == absent ]] || keep_data "$1" || return
  "${@:2}" || return
  [[ -z $held ]] || $dry_run && return
  now=$(objects_of "$1") || return
  mark_kept_objects "$1" "$(without "$held" "$now")"
}

# keep_data ID [OBJECTS that will stay]: an upgrade or rollback deletes what its chart lacks, unless
# the live object says keep. Sets $held to the release's objects, with those of the revision that
# was last deployed, which Helm compares with after a failed upgrade.
keep_data() {
  local deployed kind name namespace action
  held=$(objects_of "$1") || return
  deployed=$(helm history "${1#*/}" -n "${1%/*}" -o yaml | awk '/^  revision:/ { last = $2 }
    /^  status: deployed/ { good = last } END { if (good != last) print good }') || return
  [[ -z $deployed ]] || held+=$'\n'$(objects_of "$1" "$deployed") || return
  while read -r kind name namespace action; do
    [[ $action == detach || $action == keep ]] || continue
    [[ $(get "$policy_field" "$kind" "$name" -n "$namespace") == keep ]] ||
      annotate "$kind" "$name" "$namespace" helm.sh/resource-policy=keep || return
  done <<<"$held"
  keep_claims "$1" "$(grep -Fxv -e "${2:-none}" <<<"$held")"
}

# mark_kept_objects ID OBJECTS [NAMESPACE]: names and marks what outlives its place in the release.
# A release that has moved can take over only what names its new NAMESPACE.
mark_kept_objects() {
  local kind name namespace action mark
  while read -r kind name namespace action; do
    [[ $kind != StatefulSet.apps ]] || say "Kept from release $1: any claims of StatefulSet $name"
    [[ $action == detach || $action == keep ]] || continue
    mark=made-by
    # A chart can hold a namespace that was there before it; only deploy.sh knows which it made.
    [[ $kind == Namespace ]] && mark=left-by
    annotate "$kind" "$name" "$namespace" helm.sh/resource-policy=keep "bundle.aicr/release=$1" \
      "bundle.aicr/$mark=$bundle" ${3:+"meta.helm.sh/release-namespace=$3"} || return
    say "Kept from release $1: ${kind%%.*} $name"
  done <<<"$2"
}

keep_claims() { # ID OBJECTS
  local kind name namespace action
  while read -r kind name namespace action; do
    $dry_run && [[ $kind == PersistentVolumeClaim ]] && mark_claim "$1" "$name" "$namespace"
    [[ $kind == StatefulSet.apps && $action == delete ]] || continue
    keep_statefulset_claims "$1" "$name" "$namespace" || return
  done <<<"$2"
}

# keep_statefulset_claims ID NAME NAMESPACE: marks its claims, and unties them if it would take them
# along. A claim that is older than its StatefulSet is someone else's, and gets no mark.
keep_statefulset_claims() {
  local fields found created uid policy templates claims claim claim_created
  fields='{.metadata.creationTimestamp} {.metadata.uid}'
  fields+=" ={.spec.persistentVolumeClaimRetentionPolicy.whenDeleted} $claim_templates_field"
  found=$(get "$fields" StatefulSet.apps "$2" --namespace "$3") || return
  read -r created uid policy templates <<<"$found"
  [[ $policy != =Delete ]] || change kubectl patch StatefulSet.apps "$2" --namespace "$3" \
    -p '{"spec":{"persistentVolumeClaimRetentionPolicy":{"whenDeleted":"Retain"}}}' || return
  claims=$(get '{range .items[*]}{.metadata.name} {.metadata.creationTimestamp}{"\n"}{end}' \
    pvc --namespace "$3") || return
  while read -r claim claim_created; do
    [[ $claim =~ ^(.+)-"$2"-[0-9]+$ ]] || continue
    has "$templates" "${BASH_REMATCH[1]}" || continue
    [[ $policy != =Delete ]] || change kubectl patch pvc "$claim" --namespace "$3" \
      -p '{"metadata":{"ownerReferences":[{"uid":"'"$uid"'","$patch":"delete"}]}}' || return
    [[ $claim_created < $created ]] || mark_claim "$1" "$claim" "$3" || return
  done <<<"$claims"
}

mark_claim() { # ID CLAIM NAMESPACE: records a claim as this bundle's. A dry run can only note it.
  $dry_run && dry_run_claims+=$'\n'"$2 $3 $1"
  $dry_run || annotate pvc "$2" "$3" "bundle.aicr/made-by=$bundle" "bundle.aicr/release=$1"
}

# hand_over ID: Helm takes no object that names another release. If $work/log says that this has
# stopped it, hands the bundle's namespace, CRD or volume over, unless the other still holds it.
hand_over() {
  local kinds='(CustomResourceDefinition|Namespace|PersistentVolume|PersistentVolumeClaim)'
  local error=' "([^"]+)" in namespace "([^"]*)" exists' object found holder patch
  local marks='{.metadata.annotations.bundle\.aicr/made-by}'
  [[ $(<"$work/log") =~ $kinds$error ]] || return
  object=("${BASH_REMATCH[@]:1:2}" --namespace "${BASH_REMATCH[3]:-default}")
  found=$(get "$holder_field $marks ${marks/made/left}" "${object[@]}") || return
  holder=${found%% *}
  has "${ours:-}" "$holder" || has "$found" "$bundle" || return
  patch='{"metadata":{"labels":{"app.kubernetes.io/managed-by":"Helm"},"annotations":{'
  patch+='"meta.helm.sh/release-namespace":"%s","meta.helm.sh/release-name":"%s"}}}'
  printf -v patch "$patch" "${1%/*}" "${1#*/}"
  if [[ $holder == / || $holder == "$1" ]] || may_hold "$holder" "${object[@]}"; then
    say "Nothing is lost. If only ${1#*/} is to hold ${object[*]:0:2}, hand it over first:"
    say "  $(pasteable kubectl patch "${object[@]}" --type merge -p "$patch")"
    return 1
  fi
  change kubectl patch "${object[@]}" --type merge -p "$patch"
}

may_hold() { # ID KIND NAME
  local objects
  objects=$(objects_of "$1" 2>&1) || [[ $objects == *'release: not found'* ]] || return 0
  grep -q "^$2[^ ]* $3 " <<<"$objects"
}
