apiVersion: aicr.run/v1alpha2
kind: RecipeMetadata
metadata:
  name: pre-configmap
spec:
  criteria: {platform: pre-configmap}
  componentRefs:
    - name: cache
      preManifestFiles: [files/ports.yaml]
