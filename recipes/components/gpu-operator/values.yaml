nfd:
  # The nfd component serves the whole cluster; a second copy would fight over node labels.
  enabled: false
dcgm:
  # NVSentinel reads GPU health from the standalone DCGM Service.
  enabled: true
dcgmExporter:
  serviceMonitor:
    # Prometheus finds the GPU metrics through it.
    enabled: true
