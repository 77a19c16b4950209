#!/usr/bin/env bash
# Installs or upgrades one Helm release. Written by aicr.
set -feuo pipefail
bundle='default' release='web' namespace='shop' timeout='10m' needs=''
(($# == 0)) || { echo "${0##*/} takes no arguments; deploy.sh has the options" >&2; exit 2; }
# Helm and kubectl get one cluster, and a relative kubeconfig outlives a cd.
rest=" ${KUBECONFIG_FLAG:-}" files=''
if [[ $rest =~ (.*)\ --kubeconfig[=\ ]+([^ ]+)(.*) ]]; then export KUBECONFIG=${BASH_REMATCH[2]} rest=${BASH_REMATCH[1]}${BASH_REMATCH[3]}; fi
[[ ${KUBECONFIG_FLAG:-} != *--kubeconfig* || -f ${KUBECONFIG:-} ]] || { echo "the kubeconfig in KUBECONFIG_FLAG does not exist" >&2; exit 2; }
if [[ $rest =~ (.*)\ --kube-context[=\ ]+([^ ]+)(.*) ]]; then export HELM_KUBECONTEXT=${BASH_REMATCH[2]} rest=${BASH_REMATCH[1]}${BASH_REMATCH[3]}; fi
[[ -z ${rest// /} ]] || { echo "KUBECONFIG_FLAG may hold only --kubeconfig FILE and --kube-context NAME" >&2; exit 2; }
while IFS= read -rd : file; do [[ -z $file || $file == /* ]] || file=$PWD/$file; files+=${files:+:}$file; done <<<"${KUBECONFIG:-}:"
KUBECONFIG=$files KUBECONFIG_FLAG=''
kubectl=(kubectl ${HELM_KUBECONTEXT:+--context "$HELM_KUBECONTEXT"} ${HELM_KUBEAPISERVER:+--server "$HELM_KUBEAPISERVER"})
CDPATH='' cd -- "$(dirname -- "${BASH_SOURCE[0]}")"
target=(--namespace "$namespace" ${HELM_KUBECONTEXT:+--kube-context "$HELM_KUBECONTEXT"})
case ${DRY_RUN_FLAG:-} in '' | --dry-run=none | --dry-run=false) dry='' ;; *) dry=yes ;; esac
[[ -z $dry || "$DRY_RUN_FLAG " =~ ^--dry-run(=client|=server|=true)?\  ]] || { echo "DRY_RUN_FLAG must start with --dry-run, --dry-run=client or --dry-run=server" >&2; exit 2; }
run() { [[ -n ${AICR_PRINT:-} ]] || { "$@"; return; }; printf '(cd %q &&' "$PWD"; printf ' %q' ${KUBECONFIG:+env "KUBECONFIG=$KUBECONFIG"} ${HELM_KUBEAPISERVER:+env "HELM_KUBEAPISERVER=$HELM_KUBEAPISERVER"} "$@"; echo ')'; }

foreign=$(helm list -q "${target[@]}" --filter "^${release//./[.]}\$" --deployed --failed --pending --uninstalling \
  --selector "${AICR_ADOPT:+bundle.aicr/name,}bundle.aicr/name!=$bundle")
[[ -z $foreign ]] || { echo "release $release in namespace $namespace does not belong to bundle $bundle; it is left alone" >&2; exit 2; }
read -ra flags <<<"--timeout ${AICR_TIMEOUT:-$timeout} ${COMPONENT_WAIT_ARGS---wait} ${dry:+$DRY_RUN_FLAG} ${HELM_DEBUG_FLAG:-}"
# Helm 3 takes back a field that something else has changed; Helm 4 must be told to.
[[ $(helm version --short) == v3.* ]] || flags+=(--server-side=true --force-conflicts)
existing=$("${kubectl[@]}" get namespace "$namespace" --ignore-not-found -o name)
[[ -n $existing || " ${AICR_PRINTED:-} " == *" $namespace "* ]] || flags+=(--create-namespace)
flags+=(-f values.yaml -f cluster-values.yaml)
# shellcheck source=/dev/null
source ./upstream.env
run helm upgrade --install "$release" "$CHART" ${REPO:+--repo "$REPO"} --version "$VERSION" \
  "${target[@]}" --reset-values --labels "bundle.aicr/name=$bundle$needs" "${flags[@]}"
