#!/usr/bin/env bash
builtin source "$(dirname -- "${BASH_SOURCE[0]}")/../lib/folder.sh" || exit
load settled
with_options helm upgrade --install 'dashboard' "${UPSTREAM[@]}" -f values.yaml -f cluster-values.yaml \
  --namespace 'dashboard' --create-namespace --reset-values --wait --timeout 10m \
  --labels 'bundle.aicr/name=default,needs.bundle.aicr/driver=true' --labels 'bundle.aicr/content='
