apiVersion: aicr.run/v1alpha2
kind: RecipeMixin
metadata: {name: privileged}
spec:
  componentRefs:
    - {name: web, namespace: privileged-web, preManifestFiles: [components/web/namespace.yaml]}
