apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata:
  name: web-pre
  namespace: flux-system
  labels:
    bundle.aicr/name: default
  annotations:
    aicr.run/revision: fceb73bffa67
    kustomize.toolkit.fluxcd.io/substitute: disabled
spec:
  interval: 10m
  timeout: 10m
  releaseName: web-pre
  targetNamespace: shop
  storageNamespace: shop
  chart:
    spec:
      chart: "./clusters/lab/web-pre"
      sourceRef:
        kind: GitRepository
        name: git-example-invalid-fleet
      valuesFiles:
        - "./clusters/lab/web-pre/defaults-c159ebe5edf4.yaml"
  install:
    crds: Create
    strategy:
      name: RetryOnFailure
  upgrade:
    crds: Skip
    strategy:
      name: RetryOnFailure
