apiVersion: bundle.aicr/v1
kind: Bundle
deployer: helmfile
name: default
criteria:
  service: any
  accelerator: any
  os: any
  intent: any
  platform: chart
releases:
  - name: web-pre
    folder: 001-web-pre
    component: web
    phase: pre
    namespace: shop
    createNamespace: false
    declares:
      - shop
    wait: true
    timeout: 10m
    retries: 5
  - name: web
    folder: 002-web
    component: web
    phase: main
    namespace: shop
    createNamespace: false
    needs:
      - web-pre
    chart:
      repository: https://charts.example.invalid
      name: web
      version: 1.0.0
    wait: true
    timeout: 10m
    retries: 5
  - name: web-post
    folder: 003-web-post
    component: web
    phase: post
    namespace: shop
    createNamespace: false
    needs:
      - web
    wait: true
    timeout: 10m
    retries: 5
