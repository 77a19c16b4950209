# shellcheck shell=bash disable=SC2034,SC2154
# The bundle's releases, and the cluster's. An ID is NAMESPACE/RELEASE.
folders=() releases=() namespaces=() ids=() components=() retry_limits=() needed=() declared=()

step() { # NNN-RELEASE NAMESPACE [NAME=VALUE]...
  local component=${1#*-} retries=5 needs='' declares='' "${@:3}"
  folders+=("$1") releases+=("${1#*-}") namespaces+=("$2") ids+=("$2/${1#*-}")
  components+=("$component") retry_limits+=("$retries") needed+=("$needs") declared+=("$declares")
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
  local id target hint="They may be another bundle's that has no --name either."
  for id in $stale; do
    target=$(namespace_of "${id#*/}")
    if [[ -n $target ]]; then
      say "Release ${id#*/} has moved from namespace ${id%/*} to $target," \
        "and the old one is still installed."
    else
      say "Release ${id#*/} in namespace ${id%/*} has this bundle's label," \
        "but is no longer in the bundle."
    fi
    say "  For a helm uninstall that keeps its data: $(how_to_remove "$id")"
  done
  $named && hint='--prune removes them all.'
  [[ -z $stale ]] || $prune || say "$hint"
}
