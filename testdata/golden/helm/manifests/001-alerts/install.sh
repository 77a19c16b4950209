#!/usr/bin/env bash
builtin source "$(dirname -- "${BASH_SOURCE[0]}")/../lib/folder.sh" || exit
with_options helm upgrade --install 'alerts' . --namespace 'monitoring' --create-namespace --reset-values --wait \
  --timeout 10m --labels 'bundle.aicr/name=default' --labels 'bundle.aicr/content=34fa5aef813c6b1833c253ab74798295'
