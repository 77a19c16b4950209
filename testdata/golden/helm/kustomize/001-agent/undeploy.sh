release='agent' namespace='agents'
