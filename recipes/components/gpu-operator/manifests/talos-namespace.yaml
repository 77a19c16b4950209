# The operator creates privileged Pods: the device plugin, DCGM and the validators.
apiVersion: v1
kind: Namespace
metadata:
  name: privileged-gpu-operator
  labels:
    pod-security.kubernetes.io/enforce: privileged
    pod-security.kubernetes.io/audit: privileged
    pod-security.kubernetes.io/warn: privileged
    app.kubernetes.io/managed-by: aicr
    app.kubernetes.io/component: gpu-operator
    aicr.run/os: talos
