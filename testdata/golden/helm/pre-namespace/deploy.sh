bundle='default' named='false' kube_version=''
step '001-cache-pre' 'cache-pre' 'cache' 'shop' '5' '' 'shop'
step '002-cache' 'cache' 'cache' 'shop' '5' 'cache-pre' ''
