# The operator creates privileged Pods for NIC drivers and device plugins.
apiVersion: v1
kind: Namespace
metadata:
  name: privileged-network-operator
  labels:
    pod-security.kubernetes.io/enforce: privileged
    pod-security.kubernetes.io/audit: privileged
    pod-security.kubernetes.io/warn: privileged
    app.kubernetes.io/managed-by: aicr
    app.kubernetes.io/component: network-operator
    aicr.run/os: talos
