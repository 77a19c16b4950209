apiVersion: v1
kind: Namespace
metadata:
  annotations:
    bundle.aicr/implied: "true"
  labels:
    bundle.aicr/name: default
  name: shop
