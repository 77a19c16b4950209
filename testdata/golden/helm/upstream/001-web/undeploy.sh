#!/usr/bin/env bash
# Removes one Helm release if it is this bundle's. Written by aicr.
set -feuo pipefail
bundle='default'
release='web'
namespace='shop'
timeout='10m'
(($# == 0)) || { echo "${0##*/} takes no arguments" >&2; exit 2; }

# Every call goes to one cluster, and a relative kubeconfig outlives the cd.
target=(--namespace "$namespace" ${HELM_KUBECONTEXT:+--kube-context "$HELM_KUBECONTEXT"})
words=${KUBECONFIG_FLAG:-} last='' files=''
for word in ${words//--kubeconfig=/--kubeconfig }; do
  [[ $last != --kubeconfig || $word == /* ]] || word=$PWD/$word
  target+=("$word") last=$word
done
while IFS= read -rd : file; do
  [[ -z $file || $file == /* ]] || file=$PWD/$file
  files+=${files:+:}$file
done <<<"${KUBECONFIG:-}:"
KUBECONFIG=$files
CDPATH='' cd -- "$(dirname -- "${BASH_SOURCE[0]}")"
find_release() { helm list -q "${target[@]}" --filter "^${release//./[.]}\$" --deployed --failed --pending --uninstalling --selector "$1"; }
case ${DRY_RUN_FLAG:-} in '' | *=none | *=false) dry='' ;; *) dry=yes ;; esac

foreign=$(find_release "bundle.aicr/name!=$bundle")
[[ -z $foreign ]] || { echo "release $release in namespace $namespace does not belong to bundle $bundle; it is left alone" >&2; exit 0; }
ours=$(find_release "bundle.aicr/name=$bundle")
[[ -n $ours ]] || { echo "release $release is not installed in namespace $namespace" >&2; exit 0; }
read -ra flags <<<"--wait --timeout $timeout ${dry:+--dry-run} ${HELM_DEBUG_FLAG:-}"
helm uninstall "$release" "${target[@]}" "${flags[@]}"
