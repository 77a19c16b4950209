#!/usr/bin/env bash
# shellcheck disable=SC1091 # A hook of helmfile. Written by aicr.
source "$(dirname -- "${BASH_SOURCE[0]}")/../lib/folder.sh" || exit
apply_namespaces namespaces.yaml 'aicr/default/web-pre'
