bundle='default'
namespaces='agents'
step '001-agent'
