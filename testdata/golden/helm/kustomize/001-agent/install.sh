#!/usr/bin/env bash
builtin source "$(dirname -- "${BASH_SOURCE[0]}")/../lib/folder.sh" || exit
with_options helm upgrade --install 'agent' . --namespace 'agents' --create-namespace --reset-values --wait \
  --timeout 10m --labels 'bundle.aicr/name=default' --labels 'bundle.aicr/content=a7571ae9c0d5ae5564fab3edd96593b4'
