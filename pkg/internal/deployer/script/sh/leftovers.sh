# marked KIND MARK: prints NAME [NAMESPACE] [RELEASE] for each object of that kind on which that mark names this bundle.
marked() {
  "${kubectl[@]}" get "$1" --all-namespaces -o "jsonpath={range .items[?(@.metadata.annotations.bundle\\.aicr/$2==\"$bundle\")]}\
{.metadata.name} {.metadata.namespace} {.metadata.annotations.bundle\\.aicr/release}{\"\\n\"}{end}"
}

is_system() { [[ $1 == default || $1 == kube-* || $1 == openshift || $1 == openshift-* ]]; }

# namespace_user NAMESPACE RELEASES: prints something in the namespace that is not part of those releases, if there is any.
namespace_user() {
  local id kinds facts kind name deleted owner owner_name release release_namespace hook global found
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
D:.metadata.deletionTimestamp,O:.metadata.ownerReferences[0].kind,P:.metadata.ownerReferences[0].name,R:.metadata.annotations.meta\\.helm\\.sh/release-name,\
S:.metadata.annotations.meta\\.helm\\.sh/release-namespace,H:.metadata.annotations.helm\\.sh/hook") || return
  global=$("${kubectl[@]}" api-resources --namespaced=false --no-headers | awk '{ print $NF }') || return
  while read -r kind name deleted owner owner_name release release_namespace hook; do
    case $kind/$name in / | ServiceAccount/default | ConfigMap/kube-root-ca.crt | Secret/sh.helm.release.v1.*) continue ;; esac
    [[ $deleted == '<none>' ]] || continue
    # An owner in the namespace speaks for what it owns; one outside it has no line here.
    if has "$global" "$owner"; then
      found=$("${kubectl[@]}" get "$owner" "$owner_name" --ignore-not-found -o \
        'jsonpath={.metadata.annotations.meta\.helm\.sh/release-namespace}/{.metadata.annotations.meta\.helm\.sh/release-name}') || return
      if [[ -n $found ]] && ! has "$2" "$found"; then echo "$owner $owner_name"; return; fi
    fi
    if [[ $kind != PersistentVolumeClaim && ($owner != '<none>' || $hook != '<none>') ]] || has "$2" "$release_namespace/$release"; then continue; fi
    echo "$kind $name"
    return
  done <<<"$facts"
}

delete_claims() {
  local claims name namespace release holder mounted stateful status=0
  claims=$(marked pvc made-by) || return
  while read -r name namespace release; do
    # Every unnamed bundle leaves the same mark.
    if [[ -z $name ]] || { ! $named && ! in_bundle "$release"; }; then continue; fi
    if $dry_run; then say "volume claim $name in namespace $namespace would be deleted, unless something else uses it"; continue; fi
    mounted=$("${kubectl[@]}" get pods,deployments,statefulsets,daemonsets,replicasets,replicationcontrollers,jobs,cronjobs --namespace "$namespace" -o \
      'jsonpath={range .items[*]}{.metadata.deletionTimestamp}: {..claimName}{"\n"}{end}') || return
    stateful=$(stateful_claims "$namespace") || return
    holder=$("${kubectl[@]}" get pvc "$name" --namespace "$namespace" -o \
      'jsonpath={.metadata.annotations.meta\.helm\.sh/release-namespace}/{.metadata.annotations.meta\.helm\.sh/release-name}') || return
    if has "$(grep '^:' <<<"$mounted")" "$name" || has "$stateful" "${name%-*}" || has "$everyones" "$holder"; then
      say "volume claim $name in namespace $namespace is kept: it is in use"
    else
      change "${kubectl[@]}" delete pvc "$name" --namespace "$namespace" --timeout "$timeout" || status=1
    fi
  done <<<"$claims$foreseen"
  return "$status"
}

# stateful_claims NAMESPACE: prints how the claims of its StatefulSets are named, less the ordinal.
stateful_claims() {
  "${kubectl[@]}" get statefulsets --namespace "$1" -o 'jsonpath={range .items[*]}{.metadata.name} {.spec.volumeClaimTemplates[*].metadata.name}{"\n"}{end}' |
    awk '{ for (i = 2; i <= NF; i++) print $i "-" $1 }'
}

# holds_namespace NAME: whether one of this bundle's steps installs into the namespace or declares it.
holds_namespace() {
  local manager
  if has "${namespaces[*]:-}" "$1"; then return; fi
  for manager in $("${kubectl[@]}" get namespace "$1" --show-managed-fields -o 'jsonpath={.metadata.managedFields[*].manager}'); do
    if step_of "${manager#"aicr/$bundle/"}" && [[ $manager == aicr/* ]]; then return; fi
  done
  return 1
}

delete_unused_namespaces() {
  local names name user status=0
  names=$(marked namespaces made-by | awk '{ print $1 }') || return
  for name in $names; do
    $named || holds_namespace "$name" || continue
    if is_system "$name"; then
      user='the system'
    elif $dry_run; then
      say "namespace $name would be deleted, unless something else uses it"
      continue
    else
      user=$(namespace_user "$name" '') || return
    fi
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
  remove=$(pasteable "${kubectl[@]}" delete)
  for kind in pvc pv crd namespace; do
    found=$({ marked "$kind" made-by && if [[ $kind == namespace ]]; then marked "$kind" left-by; fi; } | sort -u) || return
    while read -r name namespace _; do
      [[ $kind == pvc ]] || namespace=''
      [[ -z $name ]] || lines+=$'\n'"  $remove $kind $name${namespace:+ --namespace $namespace}"
    done <<<"$found"
  done
  [[ -z $lines ]] || say "These stay. Deleting one deletes its data, whoever uses it:$lines"
}
