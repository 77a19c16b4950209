apiVersion: aicr.run/v1alpha2
kind: RecipeMetadata
metadata:
  name: upstream
spec:
  criteria: {platform: upstream}
  componentRefs:
    - name: web
      valuesFile: files/web-values.yaml
      overrides: {limits: {cpu: null}}
