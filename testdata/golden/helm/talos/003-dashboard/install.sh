bundle='default'
release='dashboard'
namespace='dashboard'
timeout='10m'
[[ -n $existing ]] || flags+=(--create-namespace)
