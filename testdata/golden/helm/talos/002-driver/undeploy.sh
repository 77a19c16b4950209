release='driver' namespace='privileged-driver'
