bundle='default' named='false' kube_version=''
step '001-driver-pre' 'driver-pre' 'driver' 'privileged-driver' '5' '' 'privileged-driver'
step '002-driver' 'driver' 'driver' 'privileged-driver' '5' 'driver-pre' ''
step '003-dashboard' 'dashboard' 'dashboard' 'dashboard' '5' 'driver' ''
