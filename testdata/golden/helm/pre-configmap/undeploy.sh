#!/usr/bin/env bash
# shellcheck disable=SC1091,SC2034,SC2154 # Removes this bundle's releases, last first. Data stays. Written by aicr.
source "$(dirname -- "${BASH_SOURCE[0]}")/lib/common.sh" || exit 4
load cluster options releases objects data remove leftovers
eval "$(sed -n '/^bundle=/,/^$/p' "$root/deploy.sh")" # The bundle's name and its steps.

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

timeout=120s only='' delete_pvcs=false delete_namespaces=false keep_namespaces=false
set_option() {
  case $1 in
    --release)
      [[ $2 =~ ^[a-z0-9-]+/[a-z0-9.-]+$ ]] || die 1 "--release needs NAMESPACE/NAME"
      only+=" $2" ;;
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
[[ -n $only ]] && ($delete_pvcs || $delete_namespaces) &&
  die 1 "--release cannot be combined with --delete-pvcs or --delete-namespaces"
read_dry_run_flag

connect
find_our_releases
all_releases=$(list_releases owner=helm "${installed[@]}")
[[ -n $only ]] || $prune || kept=$stale
[[ -z $kept ]] || report_stale
wanted=${only:-$last_first}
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

all_releases=$(list_releases owner=helm "${installed[@]}" --uninstalled)
find_our_releases
$delete_pvcs && ! delete_our_claims && add_failure "not every volume claim could be deleted"
$delete_namespaces && ! delete_our_namespaces && add_failure "not every namespace could be deleted"
# While a release of the bundle stays, or is about to come, any of these may be in use.
[[ -n $only$ours ]] || list_leftovers || add_failure "what is left could not be listed"
[[ -z $failures ]] ||
  die 1 "not everything was removed; fix the causes and run this again:$failures"
$dry_run && say "Dry run: nothing was changed."
$dry_run || say "Bundle $bundle: removed${to_remove:- nothing}."
