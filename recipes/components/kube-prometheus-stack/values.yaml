crds:
  # prometheus-operator-crds has them, and can upgrade them.
  enabled: false
grafana:
  # It needs an admin password, which only you can supply: set grafana.admin.existingSecret too.
  enabled: false
prometheus:
  prometheusSpec:
    externalLabels:
      # Tells this cluster's alerts and remotely written series from those of others.
      cluster: ${aicr:vars.clusterName:text:omit}
    # Otherwise it sees only its own release's PodMonitors, and not NVSentinel's.
    podMonitorSelectorNilUsesHelmValues: false
    # Otherwise it sees only its own release's ServiceMonitors, and not the GPU Operator's.
    serviceMonitorSelectorNilUsesHelmValues: false
