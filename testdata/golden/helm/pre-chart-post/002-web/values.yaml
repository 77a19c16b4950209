tolerations:
  - operator: Exists
