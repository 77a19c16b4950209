#!/usr/bin/env bash
builtin source "$(dirname -- "${BASH_SOURCE[0]}")/../lib/folder.sh" || exit
check_owner 'default' 'shop' 'cache-pre'
apply_namespaces namespaces.yaml 'aicr/default/cache-pre'
with_options helm upgrade --install 'cache-pre' . --namespace 'shop' --reset-values --wait --timeout 10m \
  --labels 'bundle.aicr/name=default' --labels 'bundle.aicr/content='
