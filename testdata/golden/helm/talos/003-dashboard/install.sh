#!/usr/bin/env bash
# shellcheck disable=SC1091 # Installs or upgrades one Helm release. Written by aicr.
source "$(dirname -- "${BASH_SOURCE[0]}")/../lib/folder.sh" || exit
check_owner 'default' 'dashboard' 'dashboard'
with_options helm upgrade --install 'dashboard' "$CHART" ${REPO:+--repo "$REPO"} --version "$VERSION" -f values.yaml \
  -f cluster-values.yaml --namespace 'dashboard' --create-namespace --reset-values --wait --timeout 10m \
  --labels 'bundle.aicr/name=default,needs.bundle.aicr/driver=true'
