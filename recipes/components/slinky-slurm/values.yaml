nodesets:
  gpu:
    # One slurmd on each node that --accelerated-node-selector picks; the chart has no workers by default.
    scalingMode: DaemonSet
partitions:
  all:
    # Without a partition no job can be submitted.
    enabled: true
