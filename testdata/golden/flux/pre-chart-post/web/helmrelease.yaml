apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata:
  name: web
  namespace: flux-system
  labels:
    bundle.aicr/name: default
  annotations:
    kustomize.toolkit.fluxcd.io/substitute: disabled
spec:
  interval: 10m
  timeout: 10m
  releaseName: web
  targetNamespace: shop
  storageNamespace: shop
  dependsOn:
    - name: web-pre
  chart:
    spec:
      chart: web
      version: 1.0.0
      sourceRef:
        kind: HelmRepository
        name: charts-example-invalid
  install:
    crds: CreateReplace
    strategy:
      name: RetryOnFailure
  upgrade:
    crds: CreateReplace
    strategy:
      name: RetryOnFailure
  valuesFrom:
    - kind: ConfigMap
      name: web.static-values
