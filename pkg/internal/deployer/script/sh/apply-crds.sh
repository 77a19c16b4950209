#!/usr/bin/env bash
# Applies the chart's crds/ folders, which Helm never upgrades. install.sh calls it. Written by aicr.
set -feuo pipefail
#: data
#: include release.sh
#: include dry.sh
out=$(mktemp -d "${TMPDIR:-/tmp}/aicr-crds.XXXXXX")
trap 'rm -rf "$out"' EXIT

# Rendering picks the subcharts that the values enable.
server=$("${kubectl[@]}" get --raw /version | sed -n 's/.*"gitVersion": *"\([^"]*\)".*/\1/p')
apis=$("${kubectl[@]}" api-versions | paste -sd , -)
#: if upstream
# shellcheck source=/dev/null
source ./upstream.env
helm template "$release" "$CHART" ${REPO:+--repo "$REPO"} --version "$VERSION" \
#: end
#: if local
helm template "$release" "$chart" \
#: end
  "${target[@]}" -f values.yaml -f cluster-values.yaml --kube-version "$server" --api-versions "$apis" \
  --include-crds --output-dir "$out" >/dev/null

cd "$out"
flags=(--server-side --force-conflicts --field-manager helm)
[[ -z $dry ]] || flags+=(--dry-run=server)
found=$(find . -name templates -prune -o -type f -path '*/crds/*' -print)
[[ -n $found ]] || exit 0
while IFS= read -r file; do flags+=(-f "$file"); done <<<"$found"
"${kubectl[@]}" apply "${flags[@]}"
