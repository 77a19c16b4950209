apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: web-pre
  namespace: argocd
  labels:
    bundle.aicr/name: default
  annotations:
    argocd.argoproj.io/sync-wave: "0"
    bundle.aicr/timeout-seconds: "600"
spec:
  project: default
  sources:
    - repoURL: https://git.example.invalid/fleet.git
      targetRevision: main
      path: clusters/lab/001-web-pre
      directory:
        include: namespaces.yaml
    - repoURL: https://git.example.invalid/fleet.git
      targetRevision: main
      path: clusters/lab/001-web-pre
      helm:
        releaseName: web-pre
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
