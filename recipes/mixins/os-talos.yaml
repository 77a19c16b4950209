# Talos enforces Pod Security baseline outside kube-system. Each component that runs
# privileged Pods, or creates them later, moves to a labelled namespace of its own.
# Those entries are optional, so they never add a component.
apiVersion: aicr.run/v1alpha2
kind: RecipeMixin
metadata:
  name: os-talos
spec:
  constraints:
    - name: OS.release.ID
      value: talos
  componentRefs:
    - name: gpu-operator
      optional: true
      namespace: privileged-gpu-operator
      preManifestFiles: [components/talos/namespace.yaml]
    - name: network-operator
      optional: true
      namespace: privileged-network-operator
      preManifestFiles: [components/talos/namespace.yaml]
    - name: nfd
      optional: true
      namespace: privileged-nfd
      preManifestFiles: [components/talos/namespace.yaml]
    - name: nodewright-operator
      optional: true
      namespace: privileged-nodewright-operator
      preManifestFiles: [components/talos/namespace.yaml]
    - name: nvidia-dra-driver-gpu
      optional: true
      namespace: privileged-nvidia-dra-driver-gpu
      preManifestFiles: [components/talos/namespace.yaml]
    - name: nvsentinel
      optional: true
      namespace: privileged-nvsentinel
      preManifestFiles: [components/talos/namespace.yaml]
    - name: slinky-slurm
      optional: true
      namespace: privileged-slinky-slurm
      preManifestFiles: [components/talos/namespace.yaml]

    # Of all monitoring, only node-exporter needs the host. A pre-manifest can declare just its
    # own component's namespace, so this one is a component.
    - name: node-exporter-namespace
      manifestFiles: [components/talos/namespace.yaml]
    - name: kube-prometheus-stack
      optional: true
      overrides:
        prometheus-node-exporter:
          # The rest of the stack stays under baseline.
          namespaceOverride: ${aicr:components.node-exporter-namespace.namespace}
