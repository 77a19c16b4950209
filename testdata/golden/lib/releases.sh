# shellcheck shell=bash disable=SC2034,SC2154 # The bundle's and the cluster's releases. An ID is NAMESPACE/RELEASE.
folders=() releases=() namespaces=() ids=() components=() retry_limits=() needed=() declared=()
charts=() last_first=''

step() { # NNN-RELEASE NAMESPACE [NAME=VALUE]...
  local release=${1#*-} component='' retries=5 needs='' declares='' chart='' "${@:3}"
  folders+=("$1") releases+=("$release") namespaces+=("$2") ids+=("$2/$release")
  components+=("${component:-${release%-pre}}") retry_limits+=("$retries") needed+=("$needs")
  declared+=("$2 $declares") charts+=("$chart") last_first="$2/$release $last_first"
}

in_bundle() { has "${ids[*]:-}" "$1"; }
how_to_remove() { pasteable "$root/undeploy.sh" --release "$1" ${context:+--context "$context"}; }
# namespace_of RELEASE: prints where the bundle installs it, if it does.
namespace_of() { printf '%s\n' "${ids[@]:-}" | awk -F / -v name="$1" '$2 "" == name { print $1 }'; }

list_releases() { # SELECTOR STATE...: prints IDs. A failed listing is not an empty cluster.
  helm list --all-namespaces --no-headers --max 1000000 --selector "$@" |
    awk 'NF { print $2 "/" $1 }' || die 6 "cannot list the cluster's releases"
}

# Sets $ours to the releases with this bundle's label. Of those, $stale are no longer in the bundle,
# and $uninstalled wait for their objects to go.
find_our_releases() {
  local id
  stale=''
  uninstalled=$(list_releases "bundle.aicr/name=$bundle" --uninstalled)
  ours=$(list_releases "bundle.aicr/name=$bundle" "${installed[@]}" --uninstalled)
  for id in $ours; do
    in_bundle "$id" || stale+=" $id"
  done
}

report_stale() {
  local id target state hint="They may be another bundle's that has no --name either."
  for id in $stale; do
    target=$(namespace_of "${id#*/}")
    state="has moved from namespace ${id%/*} to $target, and the old one is still installed"
    [[ -n $target ]] ||
      state="in namespace ${id%/*} has this bundle's label, but is no longer in the bundle"
    say "Release ${id#*/} $state."
    say "  For a helm uninstall that keeps its data: $(how_to_remove "$id")"
  done
  $named && hint='--prune removes them all.'
  [[ -z $stale ]] || $prune || say "$hint"
}
