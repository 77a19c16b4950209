apiVersion: aicr.run/v1alpha2
kind: RecipeMetadata
metadata:
  name: manifests
spec:
  criteria: {platform: manifests}
  componentRefs:
    - name: alerts
      namespace: monitoring
      overrides: {team: storage}
      manifestFiles: [files/settings.yaml, files/rules.raw.yaml]
