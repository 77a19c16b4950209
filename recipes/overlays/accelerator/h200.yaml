# NVIDIA H200.
apiVersion: aicr.run/v1alpha2
kind: RecipeMetadata
metadata:
  name: h200
spec:
  base: open-modules
  criteria:
    accelerator: h200
