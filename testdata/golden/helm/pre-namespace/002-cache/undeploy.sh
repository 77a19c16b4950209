release='cache' namespace='shop'
