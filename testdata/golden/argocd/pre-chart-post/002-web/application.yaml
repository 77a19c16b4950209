apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: web
  namespace: argocd
  labels:
    bundle.aicr/name: default
  annotations:
    argocd.argoproj.io/sync-wave: "1"
    bundle.aicr/timeout-seconds: "600"
spec:
  project: default
  sources:
    - repoURL: https://charts.example.invalid
      chart: web
      targetRevision: 1.0.0
      helm:
        releaseName: web
        valueFiles:
          - "$values/clusters/lab/002-web/values.yaml"
    - repoURL: https://git.example.invalid/fleet.git
      targetRevision: main
      ref: values
  destination:
    server: https://kubernetes.default.svc
    namespace: shop
  syncPolicy:
    automated:
      prune: true
      selfHeal: true
    syncOptions:
      - ServerSideApply=true
    retry:
      limit: 5
  ignoreDifferences:
    - group: apiextensions.k8s.io
      kind: CustomResourceDefinition
      jqPathExpressions:
        - ".metadata.annotations | select(. == {})"
        - ".metadata.labels | select(. == {})"
