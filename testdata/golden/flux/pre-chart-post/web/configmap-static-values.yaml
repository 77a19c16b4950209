apiVersion: v1
kind: ConfigMap
metadata:
  name: web.static-values
  namespace: flux-system
  labels:
    bundle.aicr/name: default
  annotations:
    kustomize.toolkit.fluxcd.io/substitute: disabled
data:
  values-0727c580b9e4.yaml: |
    alert: "{{ $x }} ${y}"
    deep:
      a: 1
      b: null
    gone: null
    size: 1
