# NVIDIA H100.
apiVersion: aicr.run/v1alpha2
kind: RecipeMetadata
metadata:
  name: h100
spec:
  criteria:
    accelerator: h100
  componentRefs:
    - name: gpu-operator
      overrides:
        driver:
          # GPUDirect RDMA through DMA-BUF needs the open modules, whatever the driver version.
          kernelModuleType: open
