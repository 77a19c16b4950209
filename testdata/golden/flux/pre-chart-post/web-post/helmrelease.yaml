apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata:
  name: web-post
  namespace: flux-system
  labels:
    bundle.aicr/name: default
  annotations:
    kustomize.toolkit.fluxcd.io/substitute: disabled
spec:
  interval: 10m
  timeout: 10m
  releaseName: web-post
  targetNamespace: shop
  storageNamespace: shop
  dependsOn:
    - name: web
  chart:
    spec:
      chart: "./clusters/lab/web-post"
      sourceRef:
        kind: GitRepository
        name: git-example-invalid-fleet
      reconcileStrategy: Revision
  install:
    crds: Create
    strategy:
      name: RetryOnFailure
  upgrade:
    crds: Skip
    strategy:
      name: RetryOnFailure
