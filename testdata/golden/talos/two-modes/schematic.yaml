customization:
  systemExtensions:
    officialExtensions:
      - siderolabs/a
      - siderolabs/b
