bundle='default' named='false' kube_version=''
step '001-web' 'web' 'web' 'shop' '5' '' ''
