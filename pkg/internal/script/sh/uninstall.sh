#!/usr/bin/env bash
# Removes one Helm release if it is this bundle's. Written by aicr.
set -feuo pipefail
#: data
#: include release.sh
[[ -z $foreign ]] || { echo "release $release in namespace $namespace does not belong to bundle $bundle; it is left alone" >&2; exit 0; }
ours=$(find_release "bundle.aicr/name=$bundle")
[[ -n $ours ]] || { echo "release $release is not installed in namespace $namespace" >&2; exit 0; }
read -ra flags <<<"--wait --timeout $timeout ${dry:+--dry-run} ${HELM_DEBUG_FLAG:-}"
helm uninstall "$release" "${target[@]}" "${flags[@]}"
