crds:
  # The chart leaves its CRDs out by default, and nothing else installs them.
  enabled: true
