apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata:
  name: web
  namespace: flux-system
  labels:
    bundle.aicr/name: default
  annotations:
    aicr.run/revision: "62894bcbc110"
    kustomize.toolkit.fluxcd.io/substitute: disabled
spec:
  interval: 10m
  timeout: 10m
  releaseName: web
  targetNamespace: shop
  storageNamespace: shop
  dependsOn:
    - name: web-pre
      readyExpr: |-
        dep.metadata.?annotations[?'aicr.run/revision'].orValue('') == 'fceb73bffa67' &&
        dep.metadata.generation == dep.status.observedGeneration &&
        dep.status.conditions.exists(c, c.type == 'Ready' && c.status == 'True')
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
      valuesKey: values-0727c580b9e4.yaml
  postRenderers:
    - kustomize:
        patches:
          - target:
              group: "|apiextensions\\.k8s\\.io"
              kind: CustomResourceDefinition|Namespace|PersistentVolume(Claim)?
              annotationSelector: "!helm.sh/hook"
            patch: |
              kind: any
              metadata: {name: any, annotations: {helm.sh/resource-policy: keep}}
          - target:
              group: apps
              kind: StatefulSet
              annotationSelector: "!helm.sh/hook"
            patch: |
              apiVersion: apps/v1
              kind: StatefulSet
              metadata: {name: any}
              spec: {persistentVolumeClaimRetentionPolicy: {whenDeleted: Retain}}
