bundle='default'
step '001-agent' 'agent' 'agent' 'agents' '5' ''
