# kind: the nodes are containers that share the host's driver. The host's Docker must use the nvidia runtime.
apiVersion: aicr.run/v1alpha2
kind: RecipeMetadata
metadata:
  name: kind
spec:
  base: host-driver
  criteria:
    service: kind
  requires:
    - os: [any, ubuntu]
      reason: a kind node is a container on a general-purpose Linux
  componentRefs:
    - name: nvidia-dra-driver-gpu
      optional: true
      overrides:
        # The host's runtime mounts the driver at the node's root.
        nvidiaDriverRoot: /
