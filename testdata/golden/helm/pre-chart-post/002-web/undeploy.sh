release='web' namespace='shop'
