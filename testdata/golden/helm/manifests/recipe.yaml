apiVersion: aicr.run/v1alpha2
componentRefs:
  - manifestFiles:
      - files/settings.yaml
      - files/rules.raw.yaml
    name: alerts
    namespace: monitoring
    overrides:
      team: storage
    source: ""
    type: Helm
criteria:
  accelerator: any
  intent: any
  os: any
  platform: manifests
  service: any
deploymentOrder:
  - alerts
kind: RecipeResult
metadata:
  appliedOverlays:
    - base
    - manifests
  catalog:
    builtin: false
    dataLayers: 1
  version: test
