apiVersion: v1
kind: ConfigMap
metadata:
  labels:
    bundle.aicr/name: default
  name: dns
  namespace: shop
data:
  text: old
