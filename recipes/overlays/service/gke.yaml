# Google GKE. Each component with critical-priority Pods gets the quota that GKE demands for them.
# Create GPU pools with gpu-driver-version=disabled and the label gke-no-default-nvidia-gpu-device-plugin=true.
apiVersion: aicr.run/v1alpha2
kind: RecipeMetadata
metadata:
  name: gke
spec:
  criteria:
    service: gke
  requires:
    - os: [any, cos, ubuntu]
      reason: GKE nodes run Container-Optimized OS or Ubuntu
