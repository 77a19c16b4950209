apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: nvidia-stack
  namespace: argocd
  labels:
    bundle.aicr/name: default
spec:
  project: default
  source:
    repoURL: {{ required "set repoURL to the Git repository that holds this bundle" .Values.repoURL | quote }}
    targetRevision: {{ .Values.targetRevision | quote }}
    path: clusters/lab
    helm:
      releaseName: aicr
      values: {{ toYaml .Values | quote }}
  destination:
    server: https://kubernetes.default.svc
    namespace: argocd
  syncPolicy:
    automated:
      prune: true
      selfHeal: true
