# NVIDIA L40S.
apiVersion: aicr.run/v1alpha2
kind: RecipeMetadata
metadata:
  name: l40s
spec:
  criteria:
    accelerator: l40s
  componentRefs:
    - name: gpu-operator
      optional: true
      overrides:
        migManager:
          # The L40S cannot be partitioned with MIG.
          enabled: false
