apiVersion: source.toolkit.fluxcd.io/v1
kind: GitRepository
metadata:
  name: git-example-invalid-fleet
  namespace: flux-system
  labels:
    bundle.aicr/name: default
  annotations:
    kustomize.toolkit.fluxcd.io/substitute: disabled
    reconcile.fluxcd.io/requestedAt: e50bf85b3f21
spec:
  interval: 10m
  url: https://git.example.invalid/fleet.git
  ref:
    branch: main
