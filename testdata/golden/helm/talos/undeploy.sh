#!/usr/bin/env bash
# Removes this bundle's releases, last first. Namespaces, CRDs and volumes stay. Written by aicr.
# shellcheck disable=SC1091,SC2034,SC2154 # This script and lib/ share their variables.
source "$(dirname -- "${BASH_SOURCE[0]}")/lib/common.sh" || exit 4
set -euo pipefail
load cluster options releases objects data remove leftovers

bundle='default' named=false
step '003-dashboard' 'dashboard' needs='driver'
step '002-driver' 'privileged-driver' needs='driver-pre'
step '001-driver-pre' 'privileged-driver'

usage="usage: undeploy.sh [OPTION]...

  --context NAME       the kubeconfig context; the default is the current one
  --kubeconfig FILE    the kubeconfig; the default is KUBECONFIG
  --dry-run            say what would be removed
  --timeout TIME       how long each removal may take, such as 90s or 15m; the default is 120s
  --release NS/NAME    remove just this release of the bundle's; may be repeated
  --prune              also remove this bundle's releases that it no longer holds
  --delete-pvcs        also delete the volume claims that this bundle made and nothing uses
  --delete-namespaces  also delete the namespaces that this bundle made and nothing uses

--keep-namespaces and --skip-preflight are accepted, and change nothing."

timeout=120s wanted='' delete_pvcs=false delete_namespaces=false keep_namespaces=false
set_option() {
  case $1 in
    --release)
      [[ $2 =~ ^[a-z0-9-]+/[a-z0-9.-]+$ ]] || die 1 "--release needs NAMESPACE/NAME"
      wanted+=" $2" ;;
    --delete-pvcs) delete_pvcs=true ;;
    --delete-namespaces) delete_namespaces=true ;;
    --keep-namespaces) keep_namespaces=true ;;
    --skip-preflight) ;;
    *) set_shared_option "$@" ;;
  esac
}
take_values+=' --release'
parse_options "$@"
$delete_namespaces && $keep_namespaces &&
  die 1 "--delete-namespaces and --keep-namespaces contradict each other"
[[ -n $wanted ]] && ($delete_pvcs || $delete_namespaces) &&
  die 1 "--release cannot be combined with --delete-pvcs or --delete-namespaces"
read_dry_run_flag

connect
find_our_releases
all_releases=$(list_releases owner=helm "${installed[@]}")
[[ -n $wanted ]] || $prune || report_stale
wanted=${wanted:-${ids[*]:-}}
$prune && wanted="$stale $wanted"

to_remove=''
for id in $wanted; do
  if has "$ours" "$id"; then
    has "$to_remove" "$id" || to_remove+=" $id"
  elif has "$all_releases" "$id"; then
    say "release ${id#*/} in namespace ${id%/*} does not belong to bundle $bundle; it is left alone"
  else
    say "release ${id#*/} is not installed in namespace ${id%/*}"
  fi
done
for id in $to_remove; do
  remove_after_dependents "$id"
done

if $delete_pvcs || $delete_namespaces; then
  all_releases=$(list_releases owner=helm "${installed[@]}" --uninstalled)
fi
$delete_pvcs && ! delete_our_claims && add_failure "not every volume claim could be deleted"
$delete_namespaces && ! delete_our_namespaces && add_failure "not every namespace could be deleted"
list_leftovers || add_failure "what is left in the cluster could not be listed"
[[ -z $failures ]] ||
  die 1 "not everything was removed; fix the causes and run this again:$failures"
$dry_run && say "Dry run: nothing was changed."
$dry_run || say "Bundle $bundle: removed${to_remove:- nothing}."
