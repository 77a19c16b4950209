apiVersion: aicr.run/v1alpha2
componentRefs:
  - chart: web
    manifestFiles:
      - components/web/policy.yaml
    name: web
    namespace: privileged-web
    overrides:
      site: "${aicr:labels.site}"
    preManifestFiles:
      - components/web/namespace.yaml
    source: https://charts.example.com
    type: Helm
    valuesFile: components/web/values.yaml
    version: "^1.0.0"
constraints:
  - name: K8s.server.version
    value: ">= 1.34"
criteria:
  accelerator: any
  intent: any
  labels:
    site: ams
  os: any
  platform: any
  service: lab
deploymentOrder:
  - web
kind: RecipeResult
metadata:
  appliedOverlays:
    - lab
  catalog:
    builtin: false
    dataLayers: 1
  version: dev
