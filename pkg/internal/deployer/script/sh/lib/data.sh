# shellcheck shell=bash disable=SC2016,SC2034,SC2154
# Keeps a release's namespaces, CRDs and volumes when Helm would delete them.
dry_run_claims='' claim_templates_field='{.spec.volumeClaimTemplates[*].metadata.name}'

keep_data() { # ID: readies a release for a chart that may lack any of its objects.
  local objects
  objects=$(objects_of "$1") && keep_objects "$1" "$objects" && keep_claims "$1" "$objects"
}

# keep_objects ID OBJECTS: an upgrade or rollback deletes what its chart lacks, unless the live
# object says keep. After a failed upgrade, Helm compares with the revision that was last deployed.
keep_objects() {
  local objects=$2 deployed kind name namespace action
  deployed=$(helm history "${1#*/}" -n "${1%/*}" -o yaml | awk '/^  revision:/ { last = $2 }
    /^  status: deployed/ { good = last } END { if (good != last) print good }') || return
  [[ -z $deployed ]] || objects+=$'\n'$(objects_of "$1" "$deployed") || return
  while read -r kind name namespace action; do
    [[ $action == detach || $action == keep ]] || continue
    annotate "$kind" "$name" "$namespace" helm.sh/resource-policy=keep || return
  done <<<"$objects"
}

keep_claims() { # ID OBJECTS
  local kind name namespace action
  while read -r kind name namespace action; do
    if $dry_run && [[ $kind == PersistentVolumeClaim ]]; then
      mark_claim "$1" "$name" "$namespace"
    elif [[ $kind == StatefulSet.apps && $action == delete ]]; then
      keep_statefulset_claims "$1" "$name" "$namespace" || return
    fi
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
