bundle='default'
release='agent'
namespace='agents'
timeout='10m'
chart='.'
[[ -n $existing ]] || flags+=(--create-namespace)
