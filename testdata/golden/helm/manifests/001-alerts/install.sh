bundle='default' release='alerts' namespace='monitoring' timeout='10m' needs=''
chart='.'
[[ -n $existing || " ${AICR_PRINTED:-} " == *" $namespace "* ]] || flags+=(--create-namespace)
