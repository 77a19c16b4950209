#!/usr/bin/env bash
builtin source "$(dirname -- "${BASH_SOURCE[0]}")/../lib/folder.sh" || exit
apply_namespaces namespaces.yaml 'aicr/default/web-pre'
