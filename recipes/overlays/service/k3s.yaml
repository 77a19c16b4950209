# k3s. Installing the container toolkit restarts k3s on each GPU node.
apiVersion: aicr.run/v1alpha2
kind: RecipeMetadata
metadata:
  name: k3s
spec:
  criteria:
    service: k3s
  requires:
    - os: [any, ubuntu]
      reason: k3s is installed on a general-purpose Linux
  componentRefs:
    - name: gpu-operator
      optional: true
      overrides:
        toolkit:
          # k3s runs a containerd of its own, which the toolkit has to find and restart.
          env:
            - {name: CONTAINERD_SOCKET, value: /run/k3s/containerd/containerd.sock}
            - {name: CONTAINERD_CONFIG, value: /var/lib/rancher/k3s/agent/etc/containerd/config.toml}
