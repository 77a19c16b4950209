bundle='default' release='dashboard' namespace='dashboard' timeout='10m' needs=',needs.bundle.aicr/driver=true'
[[ -n $existing || " ${AICR_PRINTED:-} " == *" $namespace "* ]] || flags+=(--create-namespace)
