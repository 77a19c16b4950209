#!/usr/bin/env bash
# Applies this folder's namespaces.yaml, as a hook of helmfile. Written by aicr.
set -feuo pipefail
#: data
#: include cluster.sh
CDPATH='' cd -- "$(dirname -- "${BASH_SOURCE[0]}")"
#: include namespaces.sh
"${apply[@]}"
