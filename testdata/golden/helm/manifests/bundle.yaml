apiVersion: bundle.aicr/v1
kind: Bundle
deployer: helm
name: default
criteria:
  service: any
  accelerator: any
  os: any
  intent: any
  platform: manifests
releases:
  - name: alerts
    folder: 001-alerts
    component: alerts
    phase: main
    namespace: monitoring
    createNamespace: true
    wait: true
    timeout: 10m
    retries: 5
