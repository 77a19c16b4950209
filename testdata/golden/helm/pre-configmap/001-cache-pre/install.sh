bundle='default' release='cache-pre' namespace='shop' timeout='10m' needs=''
chart='.'
[[ -n $existing || " ${AICR_PRINTED:-} " == *" $namespace "* ]] || flags+=(--create-namespace)
