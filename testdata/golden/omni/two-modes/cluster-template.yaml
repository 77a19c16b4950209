kind: Cluster
name: default
kubernetes:
  version: v1.34.3
  manifests:
    - name: web
      mode: one-time
      file: 002-web/web.yaml
    - name: dns
      mode: full
      file: 001-dns/dns.yaml
talos:
  version: v1.13.9
---
kind: ControlPlane
machineClass:
  name: default-control-plane
  size: 3
---
kind: Workers
name: default-workers
machineClass:
  name: default-workers
  size: unlimited
systemExtensions:
  - siderolabs/b
  - siderolabs/a
patches:
  - name: gpu-nodes
    file: patches/gpu-nodes.yaml
