# A parent for the GPUs that run on the open kernel modules.
apiVersion: aicr.run/v1alpha2
kind: RecipeMetadata
metadata:
  name: open-modules
spec:
  componentRefs:
    - name: gpu-operator
      optional: true
      overrides:
        driver:
          # Blackwell has no others, and GPUDirect RDMA through DMA-BUF needs them on Hopper.
          kernelModuleType: open
