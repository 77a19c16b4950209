bundle='default' release='web-pre'
apply=("${kubectl[@]}" apply --server-side --field-manager "aicr/$bundle/$release" -f namespaces.yaml)
