cluster:
  inlineManifests:
    - name: aicr-001-dns-01-namespaces
      contents: |
        apiVersion: v1
        kind: Namespace
        metadata:
          annotations:
            bundle.aicr/implied: "true"
          labels:
            bundle.aicr/name: default
          name: shop
    - name: aicr-001-dns-02-objects
      contents: |
        apiVersion: v1
        kind: ConfigMap
        metadata:
          labels:
            bundle.aicr/name: default
          name: dns
          namespace: shop
        data:
          text: old
