apiVersion: v1
kind: ConfigMap
metadata:
  name: default.web-pre.objects-0
  namespace: projectsveltos
  labels:
    bundle.aicr/name: default
data:
  objects.yaml: |
    ---
    apiVersion: v1
    kind: ConfigMap
    metadata:
      name: before
      namespace: shop
    data:
      text: a
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: default.namespace.shop-0
  namespace: projectsveltos
  labels:
    bundle.aicr/name: default
data:
  objects.yaml: |
    ---
    apiVersion: v1
    kind: Namespace
    metadata:
      annotations:
        helm.sh/resource-policy: keep
      labels:
        team: web
      name: shop
