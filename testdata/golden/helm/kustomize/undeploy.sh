bundle='default' named='false'
step 'agent' 'agents' ''
