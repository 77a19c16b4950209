bundle='default' release='driver' namespace='privileged-driver' timeout='10m' needs=',needs.bundle.aicr/driver-pre=true'
