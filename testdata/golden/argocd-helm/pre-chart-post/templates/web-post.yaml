apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: web-post
  namespace: argocd
  labels:
    bundle.aicr/name: default
  annotations:
    argocd.argoproj.io/sync-wave: "2"
    bundle.aicr/timeout-seconds: "600"
spec:
  project: default
  source:
    repoURL: {{ required "set repoURL to the Git repository that holds this bundle" .Values.repoURL | quote }}
    targetRevision: {{ .Values.aicrCommit | default .Values.targetRevision | quote }}
    path: clusters/lab/003-web-post
    helm:
      releaseName: web-post
  destination:
    server: https://kubernetes.default.svc
    namespace: shop
  syncPolicy:
    automated:
      prune: true
      selfHeal: true
    syncOptions:
      - ServerSideApply=true
      - SkipDryRunOnMissingResource=true
    retry:
      limit: 5
  ignoreDifferences:
    - group: apiextensions.k8s.io
      kind: CustomResourceDefinition
      jqPathExpressions:
        - ".metadata.annotations | select(. == {})"
        - ".metadata.labels | select(. == {})"
