# The worker mounts host paths, which baseline forbids.
apiVersion: v1
kind: Namespace
metadata:
  name: privileged-nfd
  labels:
    pod-security.kubernetes.io/enforce: privileged
    pod-security.kubernetes.io/audit: privileged
    pod-security.kubernetes.io/warn: privileged
    app.kubernetes.io/managed-by: aicr
    app.kubernetes.io/component: nfd
    aicr.run/os: talos
