foreseen=''

# mark_claim RELEASE CLAIM NAMESPACE: records a claim as this bundle's. A dry run can only note it.
mark_claim() {
  if $dry_run; then foreseen+=$'\n'"$2 $3 $1"; else annotate pvc "$2" "$3" "bundle.aicr/made-by=$bundle" "bundle.aicr/release=$1"; fi
}

# keep_claims RELEASE OBJECTS: records the claims that the release's StatefulSets made, and unties them
# from a StatefulSet that would take them along. A claim older than its StatefulSet is someone else's.
keep_claims() {
  local kind name namespace fate facts born uid policy templates template claims claim made
  while read -r kind name namespace fate; do
    if $dry_run && [[ $kind == PersistentVolumeClaim ]]; then mark_claim "$1" "$name" "$namespace"; fi
    [[ $kind == StatefulSet.apps && $fate == delete ]] || continue
    facts=$("${kubectl[@]}" get "$kind" "$name" --namespace "$namespace" --ignore-not-found -o \
      'jsonpath={.metadata.creationTimestamp} {.metadata.uid} ={.spec.persistentVolumeClaimRetentionPolicy.whenDeleted} {.spec.volumeClaimTemplates[*].metadata.name}') || return
    read -r born uid policy templates <<<"$facts"
    [[ $policy != =Delete ]] || change "${kubectl[@]}" patch "$kind" "$name" --namespace "$namespace" \
      -p '{"spec":{"persistentVolumeClaimRetentionPolicy":{"whenDeleted":"Retain"}}}' || return
    claims=$("${kubectl[@]}" get pvc --namespace "$namespace" -o 'jsonpath={range .items[*]}{.metadata.name} {.metadata.creationTimestamp}{"\n"}{end}') || return
    for template in $templates; do
      while read -r claim made; do
        [[ $claim == "$template-$name"-* && ${claim#"$template-$name"-} =~ ^[0-9]+$ ]] || continue
        [[ $policy != =Delete ]] || change "${kubectl[@]}" patch pvc "$claim" --namespace "$namespace" \
          -p "{\"metadata\":{\"ownerReferences\":[{\"uid\":\"$uid\",\"\$patch\":\"delete\"}]}}" || return
        [[ $made < $born ]] || mark_claim "$1" "$claim" "$namespace" || return
      done <<<"$claims"
    done
  done <<<"$2"
}
