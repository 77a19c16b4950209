bundle='default' named='false'
step 'cache-pre' 'shop' ''
step 'cache' 'shop' 'cache-pre'
