apiVersion: aicr.run/v1alpha2
kind: RecipeMetadata
metadata:
  name: talos
spec:
  criteria: {os: talos}
  mixins: [os-talos]
