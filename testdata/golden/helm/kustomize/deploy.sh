bundle='default' named='false' kube_version=''
step '001-agent' 'agent' 'agent' 'agents' '5' '' ''
