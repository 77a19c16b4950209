# NVIDIA H100.
apiVersion: aicr.run/v1alpha2
kind: RecipeMetadata
metadata:
  name: h100
spec:
  base: open-modules
  criteria:
    accelerator: h100
