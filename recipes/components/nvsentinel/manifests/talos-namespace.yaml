# The node monitors are privileged and mount host paths.
apiVersion: v1
kind: Namespace
metadata:
  name: privileged-nvsentinel
  labels:
    pod-security.kubernetes.io/enforce: privileged
    pod-security.kubernetes.io/audit: privileged
    pod-security.kubernetes.io/warn: privileged
    app.kubernetes.io/managed-by: aicr
    app.kubernetes.io/component: nvsentinel
    aicr.run/os: talos
