apiVersion: v1
kind: ConfigMap
metadata:
  name: routes
  annotations:
    helm.sh/hook: post-install,post-upgrade
    helm.sh/hook-weight: "5"
data:
  chart: {{ .Chart.Name }}-{{ .Chart.Version }}
