# Helm and kubectl get one cluster, and a relative kubeconfig outlives a cd.
rest=" ${KUBECONFIG_FLAG:-}" files=''
if [[ $rest =~ (.*)\ --kubeconfig[=\ ]+([^ ]+)(.*) ]]; then export KUBECONFIG=${BASH_REMATCH[2]} rest=${BASH_REMATCH[1]}${BASH_REMATCH[3]}; fi
[[ ${KUBECONFIG_FLAG:-} != *--kubeconfig* || -f ${KUBECONFIG:-} ]] || { echo "the kubeconfig in KUBECONFIG_FLAG does not exist" >&2; exit 2; }
if [[ $rest =~ (.*)\ --kube-context[=\ ]+([^ ]+)(.*) ]]; then export HELM_KUBECONTEXT=${BASH_REMATCH[2]} rest=${BASH_REMATCH[1]}${BASH_REMATCH[3]}; fi
[[ -z ${rest// /} ]] || { echo "KUBECONFIG_FLAG may hold only --kubeconfig FILE and --kube-context NAME" >&2; exit 2; }
while IFS= read -rd : file; do [[ -z $file || $file == /* ]] || file=$PWD/$file; files+=${files:+:}$file; done <<<"${KUBECONFIG:-}:"
KUBECONFIG=$files KUBECONFIG_FLAG=''
#: if kubectl
kubectl=(kubectl ${HELM_KUBECONTEXT:+--context "$HELM_KUBECONTEXT"} ${HELM_KUBEAPISERVER:+--server "$HELM_KUBEAPISERVER"})
#: end
