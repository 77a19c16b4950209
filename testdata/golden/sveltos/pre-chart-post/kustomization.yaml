apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - 001-web-pre/configmaps.yaml
  - 001-web-pre/clusterprofile.yaml
  - 002-web/configmaps.yaml
  - 002-web/clusterprofile.yaml
  - 003-web-post/configmaps.yaml
  - 003-web-post/clusterprofile.yaml
