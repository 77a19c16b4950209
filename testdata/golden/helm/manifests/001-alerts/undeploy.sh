release='alerts' namespace='monitoring'
