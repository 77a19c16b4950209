bundle='default' named='false' kube_version=''
step '001-cache-pre' 'cache-pre' 'cache' 'shop' '5' '' ''
step '002-cache' 'cache' 'cache' 'shop' '5' 'cache-pre' ''
