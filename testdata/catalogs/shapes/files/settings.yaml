apiVersion: v1
kind: ConfigMap
metadata:
  name: "{{ .Release.Name }}-settings"
data:
  team: {{ .Values.alerts.team | quote }}
