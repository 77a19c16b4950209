#!/usr/bin/env bash
builtin source "$(dirname -- "${BASH_SOURCE[0]}")/../lib/folder.sh" || exit
check_owner 'default' 'privileged-driver' 'driver-pre'
apply_namespaces namespaces.yaml 'aicr/default/driver-pre'
with_options helm upgrade --install 'driver-pre' . --namespace 'privileged-driver' --reset-values --wait --timeout 10m \
  --labels 'bundle.aicr/name=default' --labels 'bundle.aicr/content='
