# Talos enforces Pod Security baseline outside kube-system. Each component that runs
# privileged Pods, or creates them later, moves to a labelled namespace of its own.
# Entries are optional, so the mixin never adds a component.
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
      preManifestFiles: [components/gpu-operator/manifests/talos-namespace.yaml]

    - name: network-operator
      optional: true
      namespace: privileged-network-operator
      preManifestFiles: [components/network-operator/manifests/talos-namespace.yaml]

    - name: nfd
      optional: true
      namespace: privileged-nfd
      preManifestFiles: [components/nfd/manifests/talos-namespace.yaml]

    - name: nodewright-operator
      optional: true
      namespace: privileged-nodewright-operator
      preManifestFiles: [components/nodewright-operator/manifests/talos-namespace.yaml]

    - name: nvidia-dra-driver-gpu
      optional: true
      namespace: privileged-nvidia-dra-driver-gpu
      preManifestFiles: [components/nvidia-dra-driver-gpu/manifests/talos-namespace.yaml]

    - name: nvsentinel
      optional: true
      namespace: privileged-nvsentinel
      preManifestFiles: [components/nvsentinel/manifests/talos-namespace.yaml]
      overrides:
        global:
          dcgm:
            service:
              # DCGM's Service moves with gpu-operator.
              endpoint: nvidia-dcgm.privileged-gpu-operator.svc
