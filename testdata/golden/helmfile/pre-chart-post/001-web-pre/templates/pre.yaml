apiVersion: v1
kind: ConfigMap
metadata:
  name: before
data:
  text: a
