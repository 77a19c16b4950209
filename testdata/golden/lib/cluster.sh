# shellcheck shell=bash disable=SC2034,SC2154 # Sends every call to one cluster, and holds the rules of a dry run.
dry_run=false kubeconfig_was_flag=false capabilities=() waiting=''
installed=(--deployed --failed --pending --uninstalling)
export KUBERC=off # A kuberc can make kubectl ask before it deletes, and exit 0 without an answer.

env() { stoppable env "$@"; }
helm() { env helm "$@" ${HELM_KUBECONTEXT:+--kube-context "$HELM_KUBECONTEXT"}; }
kubectl() { env "${kubectl[@]}" "$@"; }
is_helm_3() { [[ v${AICR_HELM_MAJOR:-$(helm version --short)} =~ ^v+3 ]]; }
# Helm 3 takes back a field that something else has changed; Helm 4 must be told to.
force_conflicts() { is_helm_3 || echo --server-side=true --force-conflicts; }
get() { kubectl get "${@:2}" --ignore-not-found -o "jsonpath=$1"; } # JSONPATH ARGUMENT...
find_release() { helm list -q -n "$1" --filter "^${2//./[.]}\$" "${installed[@]}" "${@:3}"; }

use_context() {
  export HELM_KUBECONTEXT=$1
  kubectl=(kubectl ${1:+--context "$1"} ${HELM_KUBEAPISERVER:+--server "$HELM_KUBEAPISERVER"})
}

read_cluster_variables() { # Resolves KUBECONFIG_FLAG, and makes paths outlive a cd.
  local flags=" ${KUBECONFIG_FLAG:-}" file files=''
  if [[ $flags =~ (.*)\ --kubeconfig[=\ ]+([^ ]+)(.*) ]]; then
    export KUBECONFIG=${BASH_REMATCH[2]}
    flags=${BASH_REMATCH[1]}${BASH_REMATCH[3]} kubeconfig_was_flag=true
  fi
  [[ ${KUBECONFIG_FLAG:-} != *--kubeconfig* || -f ${KUBECONFIG:-} ]] ||
    reject "the kubeconfig in KUBECONFIG_FLAG does not exist"
  if [[ $flags =~ (.*)\ --kube-context[=\ ]+([^ ]+)(.*) ]]; then
    HELM_KUBECONTEXT=${BASH_REMATCH[2]} flags=${BASH_REMATCH[1]}${BASH_REMATCH[3]}
  fi
  [[ -z ${flags// /} ]] ||
    reject "KUBECONFIG_FLAG may hold only --kubeconfig FILE and --kube-context NAME"
  while IFS= read -rd : file; do
    [[ -z $file || $file == /* ]] || file=$PWD/$file
    files+=${files:+:}$file
  done <<<"${KUBECONFIG:-}:"
  [[ ${SOPS_AGE_KEY_FILE:-/} == /* ]] || SOPS_AGE_KEY_FILE=$PWD/$SOPS_AGE_KEY_FILE
  use_context "${HELM_KUBECONTEXT:-${KUBE_CONTEXT:-}}"
  [[ $HELM_KUBECONTEXT == "${KUBE_CONTEXT:-$HELM_KUBECONTEXT}" ]] ||
    reject "KUBE_CONTEXT is $KUBE_CONTEXT, but another variable names the context $HELM_KUBECONTEXT"
  KUBECONFIG=$files KUBECONFIG_FLAG='' KUBE_CONTEXT=''
}

read_dry_run_flag() { # Leaves DRY_RUN_FLAG empty for a real run.
  case "${DRY_RUN_FLAG:---dry-run=none} " in
    '--dry-run=none ' | '--dry-run=false ') DRY_RUN_FLAG='' ;;
    --dry-run\ * | --dry-run=client\ * | --dry-run=server\ * | --dry-run=true\ *) dry_run=true ;;
    *) reject "DRY_RUN_FLAG must start with --dry-run, --dry-run=client or --dry-run=server" ;;
  esac
}

read_capabilities() { # Sets $capabilities to the flags that describe the cluster to helm template.
  local version apis
  version=$(kubectl get --raw /version | sed -n 's/.*"gitVersion": *"\([^"]*\)".*/\1/p') || return
  # One API that is down must not hide the others.
  apis=$({
    kubectl api-versions || true
    kubectl api-resources --no-headers | awk '{ print $(NF - 2) "/" $NF }' || true
  } 2>/dev/null | paste -sd , -)
  capabilities=(--kube-version "$version" --api-versions "$apis")
}

pasteable() { # COMMAND...: prints the command so that it reaches this cluster from another shell.
  local text
  [[ $1 == helm ]] && set -- "$@" ${HELM_KUBECONTEXT:+--kube-context "$HELM_KUBECONTEXT"}
  [[ $1 == kubectl ]] && set -- "${kubectl[@]}" "${@:2}"
  text=$(printf ' %q' ${KUBECONFIG:+env "KUBECONFIG=$KUBECONFIG"} \
    ${HELM_KUBEAPISERVER:+env "HELM_KUBEAPISERVER=$HELM_KUBEAPISERVER"} "$@")
  printf '%s\n' "${text# }"
}

change() { # COMMAND...: runs a command that changes the cluster. A dry run only prints it.
  if $dry_run; then pasteable "$@"; else "$@" >&2; fi
}
