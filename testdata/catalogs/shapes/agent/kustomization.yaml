namePrefix: edge-
resources: [config.yaml]
