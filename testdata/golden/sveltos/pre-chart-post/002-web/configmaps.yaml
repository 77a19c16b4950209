apiVersion: v1
kind: ConfigMap
metadata:
  name: default.web.values
  namespace: projectsveltos
  labels:
    bundle.aicr/name: default
data:
  values.yaml: |
    alert: "{{ $x }} ${y}"
    deep:
      a: 1
      b: null
    gone: null
    size: 1
