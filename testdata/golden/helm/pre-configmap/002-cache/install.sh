bundle='default'
release='cache'
namespace='shop'
timeout='10m'
[[ -n $existing ]] || flags+=(--create-namespace)
