release='dashboard' namespace='dashboard'
