bundle='default'
namespaces='monitoring'
step '001-alerts'
