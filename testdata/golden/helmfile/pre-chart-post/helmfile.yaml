helmBinary: "./helm.sh"
repositories:
  - name: aicr-1326d463e0
    url: https://charts.example.invalid
helmDefaults:
  syncArgs:
    - --labels=bundle.aicr/name=default
releases:
  - name: web-pre
    namespace: shop
    chart: "./001-web-pre"
    labels:
      bundle.aicr/name: default
    createNamespace: false
    wait: true
    timeout: 600
    skipDeps: true
    hooks:
      - events:
          - preapply
          - presync
        command: bash
        args:
          - one-cluster.sh
      - events:
          - preapply
          - presync
        command: env
        args:
          - HELM_KUBECONTEXT={{ .Release.KubeContext | default (env "HELM_KUBECONTEXT") }}
          - KUBE_CONTEXT=
          - KUBECONFIG_FLAG=
          - DRY_RUN_FLAG=
          - bash
          - 001-web-pre/apply-namespaces.sh
  - name: web
    namespace: shop
    chart: aicr-1326d463e0/web
    version: 1.0.0
    labels:
      bundle.aicr/name: default
    needs:
      - shop/web-pre
    createNamespace: false
    wait: true
    timeout: 600
    disableValidationOnInstall: true
    values:
      - 002-web/values.yaml
      - 002-web/cluster-values.yaml
  - name: web-post
    namespace: shop
    chart: "./003-web-post"
    labels:
      bundle.aicr/name: default
    needs:
      - shop/web
    createNamespace: false
    wait: true
    timeout: 600
    skipDeps: true
    disableValidationOnInstall: true
