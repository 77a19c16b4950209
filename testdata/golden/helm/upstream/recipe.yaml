apiVersion: aicr.run/v1alpha2
componentRefs:
  - name: web
    namespace: shop
    overrides:
      limits:
        cpu: null
    source: https://charts.example.invalid
    type: Helm
    valuesFile: files/web-values.yaml
    version: 1.10.0
criteria:
  accelerator: any
  intent: any
  os: any
  platform: upstream
  service: any
deploymentOrder:
  - web
kind: RecipeResult
metadata:
  appliedOverlays:
    - base
    - upstream
  catalog:
    builtin: false
    dataLayers: 1
  version: test
