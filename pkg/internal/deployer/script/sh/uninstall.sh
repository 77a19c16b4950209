#!/usr/bin/env bash
# Removes this folder's release. It takes the options of ../undeploy.sh. Written by aicr.
set -euo pipefail
#: data
exec "$BASH" "$(dirname -- "${BASH_SOURCE[0]}")/../undeploy.sh" --release "$namespace/$release" "$@"
