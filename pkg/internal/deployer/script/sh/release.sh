(($# == 0)) || { echo "${0##*/} takes no arguments; deploy.sh has the options" >&2; exit 2; }
#: include cluster.sh
CDPATH='' cd -- "$(dirname -- "${BASH_SOURCE[0]}")"
target=(--namespace "$namespace" ${HELM_KUBECONTEXT:+--kube-context "$HELM_KUBECONTEXT"})
