# Rancher RKE2. Installing the container toolkit restarts RKE2 on each GPU node.
apiVersion: aicr.run/v1alpha2
kind: RecipeMetadata
metadata:
  name: rke2
spec:
  criteria:
    service: rke2
  requires:
    - os: [any, ubuntu]
      reason: RKE2 is installed on a general-purpose Linux
  componentRefs:
    - name: gpu-operator
      optional: true
      overrides:
        toolkit:
          # RKE2 runs a containerd of its own, which the toolkit has to find and restart.
          env:
            - {name: CONTAINERD_SOCKET, value: /run/k3s/containerd/containerd.sock}
