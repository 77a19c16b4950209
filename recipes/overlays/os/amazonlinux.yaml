# Amazon Linux 2023, as in the EKS-optimized NVIDIA AMI, which has the driver and the container toolkit.
apiVersion: aicr.run/v1alpha2
kind: RecipeMetadata
metadata:
  name: amazonlinux
spec:
  base: host-driver
  criteria:
    os: amazonlinux
  requires:
    - service: [eks]
      reason: the Amazon Linux image with NVIDIA drivers is made for EKS
  constraints:
    - name: OS.release.ID
      value: amzn
  componentRefs:
    - name: gpu-operator
      optional: true
      overrides:
        toolkit:
          # The AMI has already set up containerd.
          enabled: false
    - name: nvidia-dra-driver-gpu
      optional: true
      overrides:
        # The AMI installs the driver at the node's root.
        nvidiaDriverRoot: /
