apiVersion: bundle.aicr/v1
kind: Bundle
deployer: helm
name: default
criteria:
  service: any
  accelerator: any
  os: any
  intent: any
  platform: upstream
releases:
  - name: web
    folder: 001-web
    component: web
    phase: main
    namespace: shop
    createNamespace: true
    chart:
      repository: https://charts.example.invalid
      name: web
      version: 1.10.0
    wait: true
    timeout: 10m
    retries: 5
    schedulingPaths:
      - tolerations
