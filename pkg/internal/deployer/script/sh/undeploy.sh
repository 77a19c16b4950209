#!/usr/bin/env bash
# Removes this bundle's releases, last first. Namespaces, CRDs and volumes stay. Written by aicr.
set -euo pipefail

releases=() namespaces=() needs=()
# step RELEASE NAMESPACE NEEDS
step() { releases+=("$1") namespaces+=("$2") needs+=("$3"); }
#: data

usage() {
  cat <<'USAGE'
usage: undeploy.sh [OPTION]...

  --context NAME       the kubeconfig context; the default is the current one
  --kubeconfig FILE    the kubeconfig; the default is KUBECONFIG
  --dry-run            say what would be removed
  --timeout TIME       how long each removal may take, such as 90s or 15m; the default is 120s
  --release NS/NAME    remove just this release of the bundle's; may be repeated
  --prune              also remove this bundle's releases that it no longer holds
  --delete-pvcs        also delete the volume claims that this bundle made and nothing uses
  --delete-namespaces  also delete the namespaces that this bundle made and nothing uses

--keep-namespaces and --skip-preflight are accepted, and change nothing.
USAGE
}

#: include root.sh

#: include claims.sh

#: include remove.sh

#: include leftovers.sh

kubeconfig='' context='' timeout=120s wanted=''
dry_run=false prune=false delete_pvcs=false delete_namespaces=false keep_namespaces=false
while (($#)); do
  case $1 in --*=*) set -- "${1%%=*}" "${1#*=}" "${@:2}" ;; esac
  case $1 in
    --context | --kube-context | --kubeconfig | --timeout | --release) [[ -n ${2:-} && $2 != --* ]] || die 1 "$1 needs a value" ;;
  esac
  case $1 in
    --context | --kube-context) context=$2; shift ;;
    --kubeconfig) kubeconfig=$2; shift ;;
    --timeout) timeout=$(duration "$1" "$2"); shift ;;
    --release) [[ $2 =~ ^[a-z0-9-]+/[a-z0-9.-]+$ ]] || die 1 "--release needs NAMESPACE/NAME"; wanted+=" $2"; shift ;;
    --dry-run) dry_run=true ;;
    --prune) prune=true ;;
    --delete-pvcs) delete_pvcs=true ;;
    --delete-namespaces) delete_namespaces=true ;;
    --keep-namespaces) keep_namespaces=true ;;
    --skip-preflight) ;;
    -h | --help) usage; exit 0 ;;
    *) usage >&2; die 1 "unknown argument: $1" ;;
  esac
  shift
done
if $delete_namespaces && $keep_namespaces; then die 1 "--delete-namespaces and --keep-namespaces contradict each other"; fi
if $prune && ! $named; then die 1 "--prune needs a bundle built with --name, other than default: two unnamed bundles cannot be told apart"; fi
if [[ -n $wanted ]] && { $delete_pvcs || $delete_namespaces; }; then die 1 "--release cannot be combined with --delete-pvcs or --delete-namespaces"; fi
#: include dry.sh
[[ -z $dry ]] || dry_run=true

connect "$kubeconfig" "$context"
find_ours
list_releases owner=helm "${live[@]}"
everyones=$listed

whole=false
if [[ -z $wanted ]]; then
  whole=true
  for ((i = ${#releases[@]} - 1; i >= 0; i--)); do wanted+=" ${namespaces[i]}/${releases[i]}"; done
fi
if $prune; then wanted=$stale$wanted; elif $whole; then report_stale; fi
doomed=''
for id in $wanted; do
  if has "$ours" "$id"; then
    has "$doomed" "$id" || doomed+=" $id"
  elif has "$everyones" "$id"; then
    say "release ${id#*/} in namespace ${id%/*} does not belong to bundle $bundle; it is left alone"
  else
    say "release ${id#*/} is not installed in namespace ${id%/*}"
  fi
done

failures=''
remove_all
if $delete_pvcs || $delete_namespaces; then
  list_releases owner=helm "${live[@]}" --uninstalled
  everyones=$listed
  if $delete_pvcs; then delete_claims || failures+=$'\n'"  not every volume claim could be deleted"; fi
  if $delete_namespaces; then delete_unused_namespaces || failures+=$'\n'"  not every namespace could be deleted"; fi
fi
list_leftovers || failures+=$'\n'"  what is left in the cluster could not be listed"
[[ -z $failures ]] || die 1 "not everything was removed; fix the causes and run this again:$failures"
if $dry_run; then say "Dry run: nothing was changed."; else say "Bundle $bundle: removed${doomed:- nothing}."; fi
