apiVersion: bundle.aicr/v1
kind: Bundle
deployer: helm
name: default
criteria:
  service: any
  accelerator: any
  os: any
  intent: any
  platform: pre-namespace
releases:
  - name: cache-pre
    folder: 001-cache-pre
    component: cache
    phase: pre
    namespace: shop
    createNamespace: false
    declares:
      - shop
    wait: true
    timeout: 10m
    retries: 5
  - name: cache
    folder: 002-cache
    component: cache
    phase: main
    namespace: shop
    createNamespace: false
    needs:
      - cache-pre
    chart:
      repository: oci://registry.example.invalid:5000/charts/
      name: cache
      version: v2.0.0
    wait: true
    timeout: 10m
    retries: 5
