apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - sources/gitrepo-git-example-invalid-fleet.yaml
  - sources/helmrepo-charts-example-invalid.yaml
  - namespaces.yaml
  - web-pre/helmrelease.yaml
  - web/configmap-static-values.yaml
  - web/helmrelease.yaml
  - web-post/helmrelease.yaml
