apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata:
  name: web-post
  namespace: flux-system
  labels:
    bundle.aicr/name: default
  annotations:
    aicr.run/revision: "4d622684f77f"
    kustomize.toolkit.fluxcd.io/substitute: disabled
spec:
  interval: 10m
  timeout: 10m
  releaseName: web-post
  targetNamespace: shop
  storageNamespace: shop
  dependsOn:
    - name: web
      readyExpr: |-
        dep.metadata.?annotations[?'aicr.run/revision'].orValue('') == '62894bcbc110' &&
        dep.metadata.generation == dep.status.observedGeneration &&
        dep.status.conditions.exists(c, c.type == 'Ready' && c.status == 'True')
  chart:
    spec:
      chart: "./clusters/lab/web-post"
      sourceRef:
        kind: GitRepository
        name: git-example-invalid-fleet
      valuesFiles:
        - "./clusters/lab/web-post/defaults-1a1d6f8175b3.yaml"
  install:
    crds: Create
    strategy:
      name: RetryOnFailure
  upgrade:
    crds: Skip
    strategy:
      name: RetryOnFailure
