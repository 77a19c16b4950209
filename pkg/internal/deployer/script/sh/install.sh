#!/usr/bin/env bash
# Installs or upgrades one Helm release. Written by aicr.
set -feuo pipefail
#: data
#: include release.sh
#: include dry.sh
run() { [[ -n ${AICR_PRINT:-} ]] || { "$@"; return; }; printf '(cd %q &&' "$PWD"; printf ' %q' ${KUBECONFIG:+env "KUBECONFIG=$KUBECONFIG"} ${HELM_KUBEAPISERVER:+env "HELM_KUBEAPISERVER=$HELM_KUBEAPISERVER"} "$@"; echo ')'; }

foreign=$(helm list -q "${target[@]}" --filter "^${release//./[.]}\$" --deployed --failed --pending --uninstalling \
  --selector "${AICR_ADOPT:+bundle.aicr/name,}bundle.aicr/name!=$bundle")
[[ -z $foreign ]] || { echo "release $release in namespace $namespace does not belong to bundle $bundle; it is left alone" >&2; exit 2; }
#: if wait
read -ra flags <<<"--timeout ${AICR_TIMEOUT:-$timeout} ${COMPONENT_WAIT_ARGS---wait} ${dry:+$DRY_RUN_FLAG} ${HELM_DEBUG_FLAG:-}"
#: end
#: if no-wait
read -ra flags <<<"--timeout ${AICR_TIMEOUT:-$timeout} ${COMPONENT_WAIT_ARGS:-} ${dry:+$DRY_RUN_FLAG} ${HELM_DEBUG_FLAG:-}"
#: end
# Helm 3 takes back a field that something else has changed; Helm 4 must be told to.
[[ $(helm version --short) == v3.* ]] || flags+=(--server-side=true --force-conflicts)
#: if namespaces
#: include namespaces.sh
run "${apply[@]}" ${dry:+--dry-run=server}
#: end
#: if create-namespace
existing=$("${kubectl[@]}" get namespace "$namespace" --ignore-not-found -o name)
[[ -n $existing || " ${AICR_PRINTED:-} " == *" $namespace "* ]] || flags+=(--create-namespace)
#: end
#: if crds
run env ${HELM_KUBECONTEXT:+"HELM_KUBECONTEXT=$HELM_KUBECONTEXT"} ${dry:+DRY_RUN_FLAG=--dry-run} "$BASH" ./apply-crds.sh
#: end
#: if values
flags+=(-f values.yaml -f cluster-values.yaml)
#: end
#: if upstream
# shellcheck source=/dev/null
source ./upstream.env
run helm upgrade --install "$release" "$CHART" ${REPO:+--repo "$REPO"} --version "$VERSION" \
#: end
#: if local
run helm upgrade --install "$release" "$chart" \
#: end
  "${target[@]}" --reset-values --labels "bundle.aicr/name=$bundle$needs" "${flags[@]}"
