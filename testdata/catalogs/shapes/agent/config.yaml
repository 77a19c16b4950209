apiVersion: v1
kind: ConfigMap
metadata:
  name: agent
data:
  level: info
