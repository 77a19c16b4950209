bundle='default' named='false'
step 'web' 'shop' ''
