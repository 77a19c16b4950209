# made_here KIND: prints NAME [NAMESPACE] for each object of that kind that this bundle made.
made_here() {
  "${kubectl[@]}" get "$1" --all-namespaces \
    -o "jsonpath={range .items[?(@.metadata.annotations.bundle\\.aicr/made-by==\"$bundle\")]}{.metadata.name} {.metadata.namespace}{\"\\n\"}{end}"
}

is_system() { [[ $1 == default || $1 == kube-* || $1 == openshift || $1 == openshift-* ]]; }

# namespace_user NAMESPACE RELEASES: prints something in the namespace that is not part of those releases, if there is any.
namespace_user() {
  local id kinds facts kind name deleted owner release release_namespace hook
  for id in $everyones; do
    if [[ ${id%/*} == "$1" ]] && ! has "$2" "$id"; then echo "release ${id#*/}"; return; fi
  done
  facts=$("${kubectl[@]}" get namespace "$1" --ignore-not-found --show-managed-fields -o 'jsonpath={.metadata.managedFields[*].manager}') || return
  for id in $facts; do
    if [[ $id == aicr/* && $id != "aicr/$bundle/"* ]]; then id=${id#aicr/}; echo "bundle ${id%%/*}"; return; fi
  done
  # The kinds left out are only traces of other objects.
  kinds=$("${kubectl[@]}" api-resources --namespaced --verbs list,delete -o name |
    grep -Ev '^(events|endpoints|endpointslices|leases)(\.|$)' | paste -sd , -) || return
  facts=$("${kubectl[@]}" get "$kinds" --namespace "$1" --no-headers --ignore-not-found -o "custom-columns=K:.kind,N:.metadata.name,\
D:.metadata.deletionTimestamp,O:.metadata.ownerReferences[0].kind,R:.metadata.annotations.meta\\.helm\\.sh/release-name,\
S:.metadata.annotations.meta\\.helm\\.sh/release-namespace,H:.metadata.annotations.helm\\.sh/hook") || return
  while read -r kind name deleted owner release release_namespace hook; do
    case $kind/$name in / | ServiceAccount/default | ConfigMap/kube-root-ca.crt | Secret/sh.helm.release.v1.*) continue ;; esac
    [[ $deleted == '<none>' ]] || continue
    if [[ $kind != PersistentVolumeClaim && ($owner != '<none>' || $hook != '<none>') ]] || has "$2" "$release_namespace/$release"; then continue; fi
    echo "$kind $name"
    return
  done <<<"$facts"
}

delete_claims() {
  local claims name namespace holder mounted status=0
  claims=$(made_here pvc) || return
  while read -r name namespace; do
    [[ -n $name ]] || continue
    # What has an owner is on its way out, or its owner is listed too.
    mounted=$("${kubectl[@]}" get pods,deployments,statefulsets,daemonsets,replicasets,jobs,cronjobs --namespace "$namespace" -o \
      'jsonpath={range .items[*]}{.metadata.deletionTimestamp}{.metadata.ownerReferences[?(@.apiVersion=="apps/v1")].kind}: {..claimName}{"\n"}{end}') || return
    holder=$("${kubectl[@]}" get pvc "$name" --namespace "$namespace" -o \
      'jsonpath={.metadata.annotations.meta\.helm\.sh/release-namespace}/{.metadata.annotations.meta\.helm\.sh/release-name}') || return
    if has "$(grep '^:' <<<"$mounted")" "$name" || has "$(stateful_claims "$namespace")" "${name%-*}" || has "$everyones" "$holder"; then
      say "volume claim $name in namespace $namespace is kept: it is in use"
    else
      change "${kubectl[@]}" delete pvc "$name" --namespace "$namespace" --timeout "$timeout" || status=1
    fi
  done <<<"$claims"
  return "$status"
}

# stateful_claims NAMESPACE: prints how the claims of its StatefulSets are named, less the ordinal.
stateful_claims() {
  "${kubectl[@]}" get statefulsets --namespace "$1" -o 'jsonpath={range .items[*]}{.metadata.name} {.spec.volumeClaimTemplates[*].metadata.name}{"\n"}{end}' |
    awk '{ for (i = 2; i <= NF; i++) print $i "-" $1 }'
}

delete_unused_namespaces() {
  local names name user status=0
  names=$(made_here namespaces) || return
  for name in $names; do
    if is_system "$name"; then user='the system'; else user=$(namespace_user "$name" '') || return; fi
    if [[ -n $user ]]; then
      say "namespace $name is kept: $user uses it"
    else
      change "${kubectl[@]}" delete namespace "$name" --ignore-not-found --timeout "$timeout" || status=1
    fi
  done
  return "$status"
}

list_leftovers() {
  local kind found name namespace lines='' remove
  remove=$(words "${kubectl[@]}" delete)
  for kind in pvc pv crd namespace; do
    found=$(made_here "$kind") || return
    while read -r name namespace; do
      [[ -z $name ]] || lines+=$'\n'"  $remove $kind $name${namespace:+ --namespace $namespace}"
    done <<<"$found"
  done
  [[ -z $lines ]] || say "These stay. Deleting one deletes its data, whoever uses it:$lines"
}
