#!/usr/bin/env bash
builtin source "$(dirname -- "${BASH_SOURCE[0]}")/../lib/folder.sh" || exit
load settled
with_options helm upgrade --install 'web' "${UPSTREAM[@]}" -f values.yaml -f cluster-values.yaml --namespace 'shop' \
  --create-namespace --reset-values --wait --timeout 10m --labels 'bundle.aicr/name=default' \
  --labels 'bundle.aicr/content='
