# shellcheck shell=bash disable=SC2034,SC2154 # The options that both scripts share, and their connection.
kubeconfig='' context='' timeout='' prune=false
take_values='--context --kube-context --kubeconfig --timeout'

parse_options() { # ARGUMENT...: calls the script's own set_option with each option and its value.
  local count
  while (($#)); do
    [[ $1 == --*=* ]] && set -- "${1%%=*}" "${1#*=}" "${@:2}"
    count=1
    has "$take_values" "$1" && count=2
    [[ $count == 1 || (-n ${2:-} && $2 != --*) ]] || die 1 "$1 needs a value"
    set_option "${@:1:count}"
    shift "$count"
  done
  ! $prune || $named || die 1 "--prune needs a bundle built with --name, other than default:" \
    "two unnamed bundles cannot be told apart"
}

set_shared_option() {
  case $1 in
    --context | --kube-context) context=$2 KUBE_CONTEXT='' ;;
    --kubeconfig) kubeconfig=$2 ;;
    --dry-run) dry_run=true ;;
    --prune) prune=true ;;
    --timeout)
      timeout=$2
      [[ $2 == *[!0-9]* ]] || timeout+=s
      [[ $timeout =~ ^([0-9]+[hms])+$ && $2 == *[1-9]* ]] ||
        die 1 "$1 needs seconds or a duration, such as 90 or 15m" ;;
    -h | --help) echo "$usage" && exit ;;
    *) say "$usage" && die 1 "unknown argument: $1" ;;
  esac
}

connect() { # Settles on one cluster for the whole run, and names it. Sets $server_version.
  local server
  type -P helm >/dev/null || die 1 "helm is not on PATH"
  type -P kubectl >/dev/null || die 1 "kubectl is not on PATH"
  read_cluster_variables
  if [[ -n $kubeconfig ]]; then
    [[ -f $kubeconfig ]] || die 1 "there is no kubeconfig $kubeconfig"
    [[ $kubeconfig == /* ]] || kubeconfig=$PWD/$kubeconfig
    export KUBECONFIG=$kubeconfig
  fi
  # Pinned, so that a use-context in another terminal cannot redirect the later steps.
  context=${context:-${HELM_KUBECONTEXT:-$(kubectl config current-context 2>/dev/null || true)}}
  use_context "$context"
  [[ $(helm version --short) =~ ^v([0-2]\.|3\.[0-9]\.|3\.1[0-2]\.|3\.13\.[01]) ]] &&
    die 1 "Helm 3.13.2 or later is needed, to find releases by their labels"
  server_version=$(kubectl version -o json --request-timeout 30s |
    sed -n '/"serverVersion"/,$s/.*"gitVersion": *"\([^"]*\)".*/\1/p') ||
    die 6 "cannot reach the cluster of context '$context'"
  server=$(kubectl config view --minify -o 'jsonpath={.clusters..server}' 2>/dev/null || true)
  say "Bundle $bundle, context ${context:-(in cluster)}," \
    "server ${HELM_KUBEAPISERVER:-$server}, Kubernetes $server_version"
  make_work_dir
}
