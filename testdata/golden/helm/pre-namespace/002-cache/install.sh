bundle='default' release='cache' namespace='shop' timeout='10m' needs=',needs.bundle.aicr/cache-pre=true'
