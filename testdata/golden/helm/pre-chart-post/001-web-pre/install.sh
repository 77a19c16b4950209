bundle='default'
release='web-pre'
namespace='shop'
timeout='10m'
chart='.'
kube apply --server-side --field-manager "aicr/$bundle/$release" -f namespaces.yaml ${dry:+--dry-run=server}
