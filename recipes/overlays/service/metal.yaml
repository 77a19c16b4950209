# Your own machines, with an upstream Kubernetes. The defaults hold.
apiVersion: aicr.run/v1alpha2
kind: RecipeMetadata
metadata:
  name: metal
spec:
  criteria:
    service: metal
