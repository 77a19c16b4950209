apiVersion: v1
kind: ConfigMap
metadata:
  name: rules
data:
  summary: "{{ $labels.job }} is down"
