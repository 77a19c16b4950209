# shellcheck shell=bash disable=SC2034,SC2154 # Lists what outlives the releases, and deletes it on request.

marked() { # KIND MARK: prints NAME [NAMESPACE] [ID] for each object whose mark names this bundle.
  local objects=".items[?(@.metadata.annotations.bundle\\.aicr/$2==\"$bundle\")]"
  local line='{.metadata.name} {.metadata.namespace} {.metadata.annotations.bundle\.aicr/release}'
  get "{range $objects}$line{\"\\n\"}{end}" "$1" --all-namespaces
}

list_leftovers() {
  local kind found name namespace commands='' delete
  delete=$(pasteable kubectl delete)
  for kind in pvc pv crd namespace; do
    found=$(marked "$kind" made-by) || return
    [[ $kind != namespace ]] || found+=$'\n'$(marked "$kind" left-by) || return
    while read -r name namespace _; do
      [[ $kind == pvc ]] || namespace=''
      [[ $kind == namespace && $'\n'$all_releases == *$'\n'"$name"/* ]] && continue
      commands+=$'\n'"  $delete $kind $name${namespace:+ --namespace $namespace}"
    done < <(sort -u <<<"$found" | grep .)
  done
  [[ -z $commands ]] || say "These stay. Deleting one deletes its data, whoever uses it:$commands"
}

delete_our_claims() {
  local claims name namespace id claim in_use status=0
  claims=$(marked pvc made-by) || return
  while read -r name namespace id; do
    [[ -n $name ]] || continue
    $named || in_bundle "$id" || continue # Every unnamed bundle leaves the same mark.
    claim="volume claim $name in namespace $namespace"
    $dry_run || in_use=$(claim_users "$name" "$namespace") || return
    if $dry_run; then
      say "$claim would be deleted, unless something else uses it"
    elif [[ -n $in_use ]]; then
      say "$claim is kept: it is in use"
    else
      change kubectl delete pvc "$name" --namespace "$namespace" --timeout "$timeout" || status=1
    fi
  done <<<"$claims$dry_run_claims"
  return "$status"
}

claim_users() { # NAME NAMESPACE: prints what kinds of thing use the claim.
  local mounted stems holder workloads=pods,deployments,statefulsets,daemonsets,replicasets
  mounted=$(get '{range .items[*]}{.metadata.deletionTimestamp}: {..claimName}{"\n"}{end}' \
    "$workloads,replicationcontrollers,jobs,cronjobs" -n "$2" | sed -n 's/^://p') || return
  stems=$(get "{range .items[*]}{.metadata.name} $claim_templates_field{\"\\n\"}{end}" \
    statefulsets -n "$2" | awk '{ for (i = 2; i <= NF; i++) print $i "-" $1 }') || return
  holder=$(get "$holder_field" pvc "$1" -n "$2") || return
  has "$mounted" "$1" && echo workload
  has "$stems" "${1%-*}" && echo StatefulSet
  ! has "$all_releases" "${holder:-/}" || echo release
}

delete_our_namespaces() {
  local names name user status=0
  names=$(marked namespaces made-by | awk '{ print $1 }') || return
  for name in $names; do
    $named || is_bundle_namespace "$name" || continue
    user=''
    [[ $name =~ ^(default|kube-.*|openshift|openshift-.*)$ ]] && user='the system'
    [[ -n $user ]] || $dry_run || user=$(namespace_user "$name" '') || return
    if [[ -n $user ]]; then
      say "namespace $name is kept: $user uses it"
    elif $dry_run; then
      say "namespace $name would be deleted, unless something else uses it"
    else
      change kubectl delete namespace "$name" --ignore-not-found --timeout "$timeout" || status=1
    fi
  done
  return "$status"
}

is_bundle_namespace() { # NAME: whether one of the steps installs into it or declares it.
  local manager
  for manager in $(field_managers namespace "$1"); do
    [[ $manager == aicr/* ]] && has "${releases[*]:-}" "${manager#"aicr/$bundle/"}" && return
  done
  has "${namespaces[*]:-}" "$1"
}

namespace_user() { # NAME IDS: prints something in it that is no part of those releases.
  local id managers manager
  for id in $all_releases; do
    [[ ${id%/*} == "$1" ]] && ! has "$2" "$id" && echo "release ${id#*/}" && return
  done
  managers=$(field_managers namespace "$1") || return
  for manager in $managers; do
    [[ $manager =~ ^aicr/([^/]*) && $manager != "aicr/$bundle/"* ]] || continue
    echo "bundle ${BASH_REMATCH[1]}" && return
  done
  foreign_object "$1" "$2"
}

foreign_object() { # NAMESPACE IDS
  local kinds objects columns kind name deleted owner owner_name release release_ns hook holder
  columns='K:.kind'$(printf ',C:.metadata.%s' name deletionTimestamp \
    'ownerReferences[0].'{kind,name} 'annotations.meta\.helm\.sh/release-'{name,namespace} \
    'annotations.helm\.sh/hook')
  # The kinds left out are only traces of other objects.
  kinds=$(kubectl api-resources --namespaced --verbs list,delete -o name |
    grep -Ev '^(events|endpoints|endpointslices|leases)(\.|$)' | paste -sd , -) || return
  objects=$(kubectl get "$kinds" --namespace "$1" --no-headers --ignore-not-found \
    -o "custom-columns=$columns") || return
  kinds=$(cluster_kinds) || return
  while read -r kind name deleted owner owner_name release release_ns hook; do
    [[ $deleted == '<none>' && $kind/$name != Secret/sh.helm.release.v1.* ]] || continue
    has 'ServiceAccount/default ConfigMap/kube-root-ca.crt' "$kind/$name" && continue
    # An owner in the namespace has a line of its own here; a cluster-scoped one has not.
    if has "$kinds" "$owner"; then
      holder=$(get "$holder_field" "$owner" "$owner_name") || return
      [[ -n $holder ]] && ! has "$2" "$holder" && echo "$owner $owner_name" && return
    fi
    [[ $kind == PersistentVolumeClaim || ($owner == '<none>' && $hook == '<none>') ]] || continue
    has "$2" "$release_ns/$release" && continue
    echo "$kind $name" && return
  done <<<"$objects"
}
