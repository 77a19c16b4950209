apiVersion: aicr.run/v1alpha2
kind: RecipeMetadata
metadata: {name: lab}
spec:
  criteria: {service: lab}
  mixins: [privileged]
  constraints:
    - {name: K8s.server.version, value: ">= 1.34"}
  componentRefs:
    - name: web
      valuesFile: components/web/values.yaml
      overrides: {site: "${aicr:labels.site}"}
      manifestFiles: [components/web/policy.yaml]
