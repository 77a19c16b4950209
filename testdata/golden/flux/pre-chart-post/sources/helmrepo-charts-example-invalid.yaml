apiVersion: source.toolkit.fluxcd.io/v1
kind: HelmRepository
metadata:
  name: charts-example-invalid
  namespace: flux-system
  labels:
    bundle.aicr/name: default
  annotations:
    kustomize.toolkit.fluxcd.io/substitute: disabled
spec:
  interval: 10m
  url: https://charts.example.invalid
