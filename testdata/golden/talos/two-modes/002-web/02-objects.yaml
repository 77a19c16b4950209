apiVersion: v1
kind: ConfigMap
metadata:
  labels:
    bundle.aicr/name: default
  name: web
  namespace: shop
data:
  text: old
