apiVersion: aicr.run/v1alpha2
kind: RecipeMetadata
metadata:
  name: pre-chart-post
spec:
  criteria: {platform: pre-chart-post}
  componentRefs:
    - name: web
      preManifestFiles: [files/namespace.yaml, files/ports.yaml]
      manifestFiles: [files/hooked.yaml]
