apply=("${kubectl[@]}" apply --server-side --field-manager "aicr/$bundle/$release" -f namespaces.yaml)
# A label's old value may be held by another step of this bundle. Anyone else's is not overridden.
rivals=$("${apply[@]}" --dry-run=server 2>&1 | grep -Eo 'conflicts? with "[^"]*' || true)
if [[ -n ${AICR_RELABEL:-} ]] || { [[ -n $rivals ]] && ! grep -qv "\"aicr/$bundle/" <<<"$rivals"; }; then apply+=(--force-conflicts); fi
