apiVersion: aicr.run/v1alpha2
componentRefs:
  - dependencyRefs:
      - driver
    name: dashboard
    namespace: dashboard
    source: https://charts.example.invalid
    type: Helm
    version: 2.0.0
  - name: driver
    namespace: privileged-driver
    preManifestFiles:
      - files/privileged.yaml
    source: https://charts.example.invalid
    type: Helm
    version: 1.0.0
constraints:
  - name: OS.release.ID
    value: talos
criteria:
  accelerator: any
  intent: any
  os: talos
  platform: any
  service: any
deploymentOrder:
  - driver
  - dashboard
kind: RecipeResult
metadata:
  appliedOverlays:
    - base
    - talos
  catalog:
    builtin: false
    dataLayers: 1
  version: test
