apiVersion: aicr.run/v1alpha2
componentRefs:
  - name: agent
    namespace: agents
    patches:
      - files/agent-level.yaml
      - files/agent-owner.yaml
    path: agent
    source: ""
    type: Kustomize
criteria:
  accelerator: any
  intent: any
  os: any
  platform: kustomize
  service: any
deploymentOrder:
  - agent
kind: RecipeResult
metadata:
  appliedOverlays:
    - base
    - kustomize
  catalog:
    builtin: false
    dataLayers: 1
  version: test
