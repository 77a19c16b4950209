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
    repoURL: https://git.example.invalid/fleet.git
    targetRevision: main
    path: clusters/lab
    directory:
      recurse: true
      include: "[0-9][0-9][0-9]-*/application.yaml"
      exclude: "{*/templates/*,*/chart/*}"
  destination:
    server: https://kubernetes.default.svc
    namespace: argocd
  syncPolicy:
    automated:
      prune: true
      selfHeal: true
