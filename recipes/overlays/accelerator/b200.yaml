# NVIDIA B200.
apiVersion: aicr.run/v1alpha2
kind: RecipeMetadata
metadata:
  name: b200
spec:
  base: open-modules
  criteria:
    accelerator: b200
