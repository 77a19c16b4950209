bundle='default'
release='alerts'
namespace='monitoring'
timeout='10m'
chart='.'
[[ -n $existing ]] || flags+=(--create-namespace)
