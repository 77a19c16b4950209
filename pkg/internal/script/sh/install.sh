#!/usr/bin/env bash
# Installs or upgrades one Helm release. Written by aicr.
set -feuo pipefail
#: data
#: include release.sh
[[ -z $foreign ]] || { echo "release $release in namespace $namespace does not belong to bundle $bundle; it is left alone" >&2; exit 2; }
#: if wait
read -ra flags <<<"--timeout $timeout ${COMPONENT_WAIT_ARGS---wait} ${dry:+$DRY_RUN_FLAG} ${HELM_DEBUG_FLAG:-}"
#: end
#: if no-wait
read -ra flags <<<"--timeout $timeout ${COMPONENT_WAIT_ARGS:-} ${dry:+$DRY_RUN_FLAG} ${HELM_DEBUG_FLAG:-}"
#: end
# Helm 3 takes back a field that something else has changed; Helm 4 must be told to.
[[ $(helm version --short) == v3.* ]] || flags+=(--server-side=true --force-conflicts)
#: if namespaces
kube apply --server-side --field-manager "aicr/$bundle/$release" -f namespaces.yaml ${dry:+--dry-run=server}
#: end
#: if create-namespace
existing=$(kube get namespace "$namespace" --ignore-not-found -o name)
[[ -n $existing ]] || flags+=(--create-namespace)
#: end
#: if values
flags+=(-f values.yaml -f cluster-values.yaml)
#: end
#: if upstream
# shellcheck source=/dev/null
source ./upstream.env
helm upgrade --install "$release" "$CHART" ${REPO:+--repo "$REPO"} --version "$VERSION" \
#: end
#: if local
helm upgrade --install "$release" "$chart" \
#: end
  "${target[@]}" --reset-values --labels "bundle.aicr/name=$bundle" "${flags[@]}"
