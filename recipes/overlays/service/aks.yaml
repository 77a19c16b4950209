# Azure AKS. Create GPU pools with --skip-gpu-driver-install; the defaults then hold.
apiVersion: aicr.run/v1alpha2
kind: RecipeMetadata
metadata:
  name: aks
spec:
  criteria:
    service: aks
  requires:
    - os: [any, ubuntu]
      reason: the GPU Operator supports only Ubuntu nodes on AKS
