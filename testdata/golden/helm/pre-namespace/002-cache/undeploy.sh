#!/usr/bin/env bash
exec "$BASH" "$(dirname -- "$0")/../undeploy.sh" --release 'shop/cache' "$@"
