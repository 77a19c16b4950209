apiVersion: aicr.run/v1alpha2
kind: RecipeMetadata
metadata:
  name: kustomize
spec:
  criteria: {platform: kustomize}
  componentRefs:
    - name: agent
      namespace: agents
      path: agent
      patches: [files/agent-level.yaml, files/agent-owner.yaml]
