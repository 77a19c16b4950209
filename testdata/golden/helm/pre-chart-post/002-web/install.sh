bundle='default' release='web' namespace='shop' timeout='10m' needs=',needs.bundle.aicr/web-pre=true'
