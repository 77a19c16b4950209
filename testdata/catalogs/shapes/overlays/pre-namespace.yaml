apiVersion: aicr.run/v1alpha2
kind: RecipeMetadata
metadata:
  name: pre-namespace
spec:
  criteria: {platform: pre-namespace}
  componentRefs:
    - name: cache
      preManifestFiles: [files/namespace.yaml]
