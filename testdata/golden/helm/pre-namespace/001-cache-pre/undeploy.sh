release='cache-pre' namespace='shop'
