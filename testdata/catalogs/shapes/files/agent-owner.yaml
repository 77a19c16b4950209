target: {kind: ConfigMap}
patch: |
  - {op: add, path: /data/owner, value: platform}
