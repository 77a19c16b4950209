bundle='default'
namespaces='shop'
step '001-cache-pre'
step '002-cache'
