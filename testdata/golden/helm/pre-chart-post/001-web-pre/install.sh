#!/usr/bin/env bash
builtin source "$(dirname -- "${BASH_SOURCE[0]}")/../lib/folder.sh" || exit
check_owner 'default' 'shop' 'web-pre'
apply_namespaces namespaces.yaml 'aicr/default/web-pre'
with_options helm upgrade --install 'web-pre' . --namespace 'shop' --reset-values --wait --timeout 10m \
  --labels 'bundle.aicr/name=default' --labels 'bundle.aicr/content=e5bf1c3367d5c4839a1239ab12800f6f'
