apiVersion: v1
kind: ConfigMap
metadata:
  name: alerts-settings
data:
  team: storage
