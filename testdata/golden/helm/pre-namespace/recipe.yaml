apiVersion: aicr.run/v1alpha2
componentRefs:
  - name: cache
    namespace: shop
    preManifestFiles:
      - files/namespace.yaml
    source: oci://registry.example.invalid:5000/charts/
    type: Helm
    version: v2.0.0
criteria:
  accelerator: any
  intent: any
  os: any
  platform: pre-namespace
  service: any
deploymentOrder:
  - cache
kind: RecipeResult
metadata:
  appliedOverlays:
    - base
    - pre-namespace
  catalog:
    builtin: false
    dataLayers: 1
  version: test
