#!/usr/bin/env bash
# helmfile passes --kubeconfig to Helm but not to hooks, which would then change another cluster.
# Nor do they get a --dry-run that is meant for Helm.
# This hook runs ahead of those, and reads helmfile's command line. Written by aicr.
set -euo pipefail
caller=$(tr '\0' ' ' 2>/dev/null <"/proc/$PPID/cmdline" || ps -ww -o args= -p "$PPID" || true)
case $caller in
*' --kubeconfig'[=\ ]*)
  echo "helmfile hides --kubeconfig from hooks. Set KUBECONFIG instead, and run it again." >&2
  exit 2
  ;;
*' --args'[=\ ]*--dry-run* | *' --sync-args'[=\ ]*--dry-run*)
  echo "helmfile's hooks would change the cluster during a dry run. Use helmfile diff or template instead." >&2
  exit 2
  ;;
esac
