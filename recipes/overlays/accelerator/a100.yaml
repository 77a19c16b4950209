# NVIDIA A100. The defaults hold.
apiVersion: aicr.run/v1alpha2
kind: RecipeMetadata
metadata:
  name: a100
spec:
  criteria:
    accelerator: a100
