bundle='default' named='false'
step 'alerts' 'monitoring' ''
