limits:
  cpu: null
  memory: 1Gi
mode: "on"
replicas: 2
tolerations:
  - operator: Exists
