prometheus:
  # The chart's default names a Prometheus in the default namespace.
  url: http://kube-prometheus-stack-prometheus.${aicr:components.kube-prometheus-stack.namespace}.svc
