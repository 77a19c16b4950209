# yaml-language-server: $schema=../schemas/overlay.json
apiVersion: aicr.run/v1alpha2
kind: RecipeMetadata
metadata:
  name: site
spec:
  # Empty criteria match every cluster. Narrow them as in {service: eks, os: talos}.
  criteria: {}
  componentRefs:
    - name: hello
      valuesFile: components/hello/values.yaml
      manifestFiles:
        - components/hello/manifests/greeting.yaml
