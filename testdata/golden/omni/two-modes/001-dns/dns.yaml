apiVersion: v1
kind: Namespace
metadata:
  annotations:
    bundle.aicr/implied: "true"
  labels:
    bundle.aicr/name: default
  name: shop
---
apiVersion: v1
kind: ConfigMap
metadata:
  labels:
    bundle.aicr/name: default
  name: dns
  namespace: shop
data:
  text: old
