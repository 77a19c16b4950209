apiVersion: v1
kind: ConfigMap
metadata: {name: policy}
data: {replicas: "{{ .Values.web.replicas }}"}
