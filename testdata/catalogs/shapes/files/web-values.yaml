replicas: 2
mode: "on"
limits: {cpu: 500m, memory: 1Gi}
