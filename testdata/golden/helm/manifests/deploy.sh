bundle='default' named='false' kube_version=''
step '001-alerts' 'alerts' 'alerts' 'monitoring' '5' '' ''
