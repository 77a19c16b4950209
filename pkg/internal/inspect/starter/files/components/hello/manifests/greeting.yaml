apiVersion: v1
kind: ConfigMap
metadata:
  name: greeting
  namespace: {{ .Release.Namespace }}
data:
  greeting: {{ .Values.hello.greeting | quote }}
