# The operator creates privileged Pods to change nodes.
apiVersion: v1
kind: Namespace
metadata:
  name: privileged-nodewright-operator
  labels:
    pod-security.kubernetes.io/enforce: privileged
    pod-security.kubernetes.io/audit: privileged
    pod-security.kubernetes.io/warn: privileged
    app.kubernetes.io/managed-by: aicr
    app.kubernetes.io/component: nodewright-operator
    aicr.run/os: talos
