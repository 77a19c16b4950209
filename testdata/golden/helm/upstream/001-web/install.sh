#!/usr/bin/env bash
# Installs or upgrades one Helm release. Written by aicr.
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
kube() { kubectl "$@" "${target[@]/#--kube-context/--context}" ${HELM_KUBEAPISERVER:+--server "$HELM_KUBEAPISERVER"}; }
find_release() { helm list -q "${target[@]}" --filter "^${release//./[.]}\$" --deployed --failed --pending --uninstalling --selector "$1"; }
case ${DRY_RUN_FLAG:-} in '' | *=none | *=false) dry='' ;; *) dry=yes ;; esac

foreign=$(find_release "bundle.aicr/name!=$bundle")
[[ -z $foreign ]] || { echo "release $release in namespace $namespace does not belong to bundle $bundle; it is left alone" >&2; exit 2; }
read -ra flags <<<"--timeout $timeout ${COMPONENT_WAIT_ARGS---wait} ${dry:+$DRY_RUN_FLAG} ${HELM_DEBUG_FLAG:-}"
# Helm 3 takes back a field that something else has changed; Helm 4 must be told to.
[[ $(helm version --short) == v3.* ]] || flags+=(--server-side=true --force-conflicts)
existing=$(kube get namespace "$namespace" --ignore-not-found -o name)
[[ -n $existing ]] || flags+=(--create-namespace)
flags+=(-f values.yaml -f cluster-values.yaml)
# shellcheck source=/dev/null
source ./upstream.env
helm upgrade --install "$release" "$CHART" ${REPO:+--repo "$REPO"} --version "$VERSION" \
  "${target[@]}" --reset-values --labels "bundle.aicr/name=$bundle" "${flags[@]}"
