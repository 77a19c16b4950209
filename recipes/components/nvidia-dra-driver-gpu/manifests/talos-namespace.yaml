# The kubelet plugin is privileged.
apiVersion: v1
kind: Namespace
metadata:
  name: privileged-nvidia-dra-driver-gpu
  labels:
    pod-security.kubernetes.io/enforce: privileged
    pod-security.kubernetes.io/audit: privileged
    pod-security.kubernetes.io/warn: privileged
    app.kubernetes.io/managed-by: aicr
    app.kubernetes.io/component: nvidia-dra-driver-gpu
    aicr.run/os: talos
