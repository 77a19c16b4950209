apiVersion: v1
kind: Namespace
metadata:
  name: "{{ .Release.Namespace }}"
  labels:
    pod-security.kubernetes.io/enforce: privileged
    pod-security.kubernetes.io/audit: privileged
    pod-security.kubernetes.io/warn: privileged
    # So that an audit can find every privileged namespace, and its reason.
    app.kubernetes.io/managed-by: aicr
    app.kubernetes.io/component: {{ .Release.Name | trimSuffix "-pre" | trimSuffix "-namespace" | quote }}
    aicr.run/os: talos
