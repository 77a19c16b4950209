bundle='default' named='false'
step 'driver-pre' 'privileged-driver' ''
step 'driver' 'privileged-driver' 'driver-pre'
step 'dashboard' 'dashboard' 'driver'
