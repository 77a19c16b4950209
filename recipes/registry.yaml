# Where each chart comes from, and which of its values the scheduling flags write.
apiVersion: aicr.run/v1alpha2
kind: ComponentRegistry

# Used where no toleration flag is given, so that system Pods do not tolerate every taint.
defaultTolerations:
  system: []
  accelerated:
    - {key: nvidia.com/gpu, operator: Exists, effect: NoSchedule}

components:
  - name: aws-efa
    displayName: AWS EFA device plugin
    valueOverrideKeys: [awsefa, efa]
    helm:
      defaultRepository: https://aws.github.io/eks-charts
      defaultChart: aws-efa-k8s-device-plugin
      defaultVersion: v0.5.29
      # The plugin is privileged, and Talos exempts kube-system from Pod Security.
      defaultNamespace: kube-system
    imagePaths: [image.repository]
    nodeScheduling:
      accelerated:
        nodeSelectorPaths: [nodeSelector]
        tolerationPaths: [tolerations]

  - name: cert-manager
    displayName: cert-manager
    valueOverrideKeys: [certmanager]
    helm:
      defaultRepository: https://charts.jetstack.io
      defaultChart: cert-manager
      defaultVersion: v1.20.2
      defaultNamespace: cert-manager
    imagePaths:
      - imageRegistry
      - image.repository
      - acmesolver.image.repository
      - cainjector.image.repository
      - startupapicheck.image.repository
      - webhook.image.repository
    # The controller starts a solver Pod for each HTTP-01 challenge.
    laterImages: ["{imageRegistry}/{imageNamespace}/{acmesolver.image.name}:{acmesolver.image.tag|$version}"]
    nodeScheduling:
      system:
        nodeSelectorPaths:
          - nodeSelector
          - cainjector.nodeSelector
          - startupapicheck.nodeSelector
          - webhook.nodeSelector
        tolerationPaths:
          - tolerations
          - cainjector.tolerations
          - startupapicheck.tolerations
          - webhook.tolerations

  - name: gpu-operator
    displayName: NVIDIA GPU Operator
    valueOverrideKeys: [gpuoperator]
    helm:
      defaultRepository: https://helm.ngc.nvidia.com/nvidia
      defaultChart: gpu-operator
      defaultVersion: v26.3.2
      defaultNamespace: gpu-operator
    imagePaths:
      - ccManager.repository
      - dcgm.repository
      - dcgmExporter.repository
      - devicePlugin.repository
      - driver.repository
      - driver.manager.repository
      - gdrcopy.repository
      - gds.repository
      - gfd.repository
      - kataSandboxDevicePlugin.repository
      - migManager.repository
      - node-feature-discovery.image.repository
      - nodeStatusExporter.repository
      - operator.repository
      - sandboxDevicePlugin.repository
      - toolkit.repository
      - validator.repository
      - vfioManager.repository
      - vfioManager.driverManager.repository
      - vgpuDeviceManager.repository
      - vgpuManager.repository
      - vgpuManager.driverManager.repository
    # The chart holds both the ClusterPolicy CRD and a ClusterPolicy.
    hasSelfRefCRDs: true
    nodeScheduling:
      system:
        nodeSelectorPaths: [operator.nodeSelector]
        tolerationPaths: [operator.tolerations]
      accelerated:
        # The chart has no selector for node agents: the operator places them by GPU labels.
        tolerationPaths: [daemonsets.tolerations]

  - name: network-operator
    displayName: NVIDIA Network Operator
    valueOverrideKeys: [networkoperator]
    helm:
      defaultRepository: https://helm.ngc.nvidia.com/nvidia
      defaultChart: network-operator
      defaultVersion: 26.1.1
      defaultNamespace: network-operator
    imagePaths:
      - maintenance-operator-chart.operator.image.repository
      - node-feature-discovery.image.repository
      - operator.repository
      - operator.ofedDriver.initContainer.repository
      - sriov-network-operator.images.ibSriovCni
      - sriov-network-operator.images.metricsExporter
      - sriov-network-operator.images.metricsExporterKubeRbacProxy
      - sriov-network-operator.images.operator
      - sriov-network-operator.images.ovsCni
      - sriov-network-operator.images.rdmaCni
      - sriov-network-operator.images.resourcesInjector
      - sriov-network-operator.images.sriovCni
      - sriov-network-operator.images.sriovConfigDaemon
      - sriov-network-operator.images.sriovDevicePlugin
      - sriov-network-operator.images.webhook
    nodeScheduling:
      system:
        nodeSelectorPaths: [operator.nodeSelector]
        tolerationPaths: [operator.tolerations]

  - name: nfd
    displayName: Node Feature Discovery
    helm:
      defaultRepository: https://kubernetes-sigs.github.io/node-feature-discovery/charts
      defaultChart: node-feature-discovery
      defaultVersion: 0.19.0
      defaultNamespace: node-feature-discovery
    imagePaths: [image.repository]
    # Helm never upgrades crds/, and the chart has no hook that does.
    ownsCRDs: true
    nodeScheduling:
      system:
        nodeSelectorPaths: [gc.nodeSelector, master.nodeSelector]
        tolerationPaths: [gc.tolerations, master.tolerations]
      accelerated:
        # No selector: a GPU label may not exist until the worker has run on the node.
        tolerationPaths: [worker.tolerations]

  - name: nodewright-operator
    displayName: NodeWright operator
    valueOverrideKeys: [nodewright, skyhook]
    helm:
      defaultRepository: oci://ghcr.io/nvidia/nodewright/charts
      defaultChart: nodewright
      defaultVersion: v0.17.1
      defaultNamespace: nodewright
    imagePaths:
      - controllerManager.kubeRbacProxy.image.repository
      - controllerManager.manager.agent.repository
      - controllerManager.manager.env.pauseImage
      - controllerManager.manager.image.repository
      - webhook.removalImage
    nodeScheduling:
      system:
        nodeSelectorPaths: [controllerManager.selectors]
        tolerationPaths: [controllerManager.tolerations]
      accelerated:
        taintStrPaths: [controllerManager.manager.env.runtimeRequiredTaint]
      nodeCountPaths: [estimatedNodeCount]

  - name: nvidia-dra-driver-gpu
    displayName: NVIDIA DRA driver for GPUs
    valueOverrideKeys: [dradriver]
    helm:
      defaultRepository: oci://registry.k8s.io/dra-driver-nvidia/charts
      defaultChart: dra-driver-nvidia-gpu
      defaultVersion: 0.4.1
      defaultNamespace: nvidia-dra-driver-gpu
    imagePaths: [image.repository]
    # Helm never upgrades crds/, and the chart has no hook that does.
    ownsCRDs: true
    nodeScheduling:
      system:
        nodeSelectorPaths: [controller.nodeSelector]
        tolerationPaths: [controller.tolerations]
      accelerated:
        nodeSelectorPaths: [kubeletPlugin.nodeSelector]
        tolerationPaths: [kubeletPlugin.tolerations]

  - name: nvsentinel
    displayName: NVSentinel
    valueOverrideKeys: [nv-sentinel]
    helm:
      defaultRepository: oci://ghcr.io/nvidia
      defaultChart: nvsentinel
      defaultVersion: v1.9.0
      defaultNamespace: nvsentinel
    imagePaths:
      - fault-quarantine.image.repository
      - fault-remediation.image.repository
      - global.initContainerImage.repository
      - gpu-health-monitor.image.repository
      - labeler.image.repository
      - metadata-collector.image.repository
      - node-drainer.image.repository
      - nodeConditionCleanup.image.repository
      - platformConnector.image.repository
      - syslog-health-monitor.image.repository
    # A mixin that moves gpu-operator has to move the DCGM address with it.
    mixinSafeOverridePaths: [global.dcgm.service.endpoint]
    nodeScheduling:
      system:
        nodeSelectorPaths: [global.systemNodeSelector]
        tolerationPaths: [global.systemNodeTolerations]
      accelerated:
        # No toleration path: the monitors keep tolerating every taint, to watch faulty nodes too.
        nodeSelectorPaths: [global.nodeSelector]

  - name: prometheus-operator-crds
    displayName: Prometheus Operator CRDs
    valueOverrideKeys: [prometheusoperatorcrds]
    helm:
      defaultRepository: https://prometheus-community.github.io/helm-charts
      defaultChart: prometheus-operator-crds
      defaultVersion: 28.0.1
      defaultNamespace: monitoring
