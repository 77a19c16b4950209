release='driver-pre' namespace='privileged-driver'
