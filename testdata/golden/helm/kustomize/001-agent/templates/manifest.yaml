apiVersion: v1
kind: ConfigMap
metadata:
  name: edge-agent
data:
  level: debug
  owner: platform
