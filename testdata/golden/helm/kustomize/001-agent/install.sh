bundle='default' release='agent' namespace='agents' timeout='10m' needs=''
chart='.'
[[ -n $existing || " ${AICR_PRINTED:-} " == *" $namespace "* ]] || flags+=(--create-namespace)
