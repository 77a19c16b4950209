# Each other overlay is one shape of bundle, chosen with --platform.
apiVersion: aicr.run/v1alpha2
kind: RecipeMetadata
metadata:
  name: base
spec: {}
