bundle='default' release='driver-pre' namespace='privileged-driver' timeout='10m' needs=''
chart='.'
apply=("${kubectl[@]}" apply --server-side --field-manager "aicr/$bundle/$release" -f namespaces.yaml)
