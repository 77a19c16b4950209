# yaml-language-server: $schema=schemas/registry.json
apiVersion: aicr.run/v1alpha2
kind: ComponentRegistry
components:
  # For a Helm chart, add defaultRepository, defaultChart and defaultVersion.
  - name: hello
    helm:
      defaultNamespace: hello
