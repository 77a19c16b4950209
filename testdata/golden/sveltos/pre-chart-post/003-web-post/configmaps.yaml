apiVersion: v1
kind: ConfigMap
metadata:
  name: default.web-post.objects-0
  namespace: projectsveltos
  labels:
    bundle.aicr/name: default
data:
  objects.yaml: |
    ---
    apiVersion: v1
    kind: ConfigMap
    metadata:
      name: after
      namespace: shop
    data:
      text: "{{ .text }}"
