bundle='default'
step '001-alerts' 'alerts' 'alerts' 'monitoring' '5' ''
