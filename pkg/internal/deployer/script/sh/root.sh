here=$(CDPATH='' cd -- "$(dirname -- "${BASH_SOURCE[0]}")" && pwd)
say() { printf '%s\n' "$*" >&2; }
# die STATUS MESSAGE
die() { say "${0##*/}: $2"; exit "$1"; }
need() { command -v "$1" >/dev/null || die 1 "$1 is not on PATH"; }
# has LIST WORD: whether the word is in a list that spaces or lines separate.
has() { [[ " ${1//$'\n'/ } " == *" $2 "* ]]; }
words() { local text; text=$(printf ' %q' "$@"); printf '%s' "${text# }"; }
trap 'exit 130' INT
trap 'exit 143' TERM

# A release is named NAMESPACE/RELEASE throughout. step_of RELEASE sets $step to its index, or fails.
step_of() {
  for ((step = 0; step < ${#releases[@]}; step++)); do [[ ${releases[step]} != "$1" ]] || return 0; done
  return 1
}
in_bundle() { step_of "${1#*/}" && [[ ${namespaces[step]} == "${1%/*}" ]]; }

# duration OPTION VALUE: prints a number of seconds, or a duration, as Helm takes it.
duration() {
  local pattern='^([0-9]+[hms])+$'
  if [[ $2 =~ ^[0-9]+$ ]]; then set -- "$1" "${2}s"; fi
  [[ $2 =~ $pattern && $2 == *[1-9]* ]] || die 1 "$1 needs seconds or a duration, such as 90 or 15m"
  echo "$2"
}

# connect KUBECONFIG CONTEXT: settles on one cluster for the whole run, and names it.
connect() {
  local rest files file server
  need helm
  need kubectl
  #: include cluster.sh
  if [[ -n $1 ]]; then
    [[ -f $1 ]] || die 1 "there is no kubeconfig $1"
    if [[ $1 == /* ]]; then export KUBECONFIG=$1; else export KUBECONFIG=$PWD/$1; fi
  fi
  # Pinned, so that a use-context in another terminal cannot redirect the later steps.
  HELM_KUBECONTEXT=${2:-${HELM_KUBECONTEXT:-$(kubectl config current-context 2>/dev/null || true)}}
  export HELM_KUBECONTEXT
  helm=(helm ${HELM_KUBECONTEXT:+--kube-context "$HELM_KUBECONTEXT"})
  kubectl=(kubectl ${HELM_KUBECONTEXT:+--context "$HELM_KUBECONTEXT"} ${HELM_KUBEAPISERVER:+--server "$HELM_KUBEAPISERVER"})
  case $(helm version --short) in
    v[0-2].* | v3.[0-9].* | v3.1[0-2].*) die 1 "Helm 3.13 or later is needed, to label releases" ;;
  esac
  server=$("${kubectl[@]}" version -o json --request-timeout 30s) || die 6 "cannot reach the cluster of context '$HELM_KUBECONTEXT'"
  server_version=$(sed -n '/"serverVersion"/,$s/.*"gitVersion": *"\([^"]*\)".*/\1/p' <<<"$server")
  server=$("${kubectl[@]}" config view --minify -o 'jsonpath={.clusters[0].cluster.server}' 2>/dev/null || true)
  say "Bundle $bundle, context ${HELM_KUBECONTEXT:-(in cluster)}, server ${HELM_KUBEAPISERVER:-$server}, Kubernetes $server_version"
  work=$(mktemp -d "${TMPDIR:-/tmp}/aicr.XXXXXX")
  trap 'rm -rf "$work"' EXIT
}

# pasteable COMMAND...: prints a command that reaches this cluster from another shell.
pasteable() { words ${KUBECONFIG:+env "KUBECONFIG=$KUBECONFIG"} ${HELM_KUBEAPISERVER:+env "HELM_KUBEAPISERVER=$HELM_KUBEAPISERVER"} "$@"; }

# change COMMAND...: runs a command that changes the cluster, or in a dry run only prints it.
change() {
  if $dry_run; then pasteable "$@"; echo; else "$@" >&2; fi
}

# list_releases SELECTOR STATE...: sets $listed. A listing that fails is not an empty cluster.
list_releases() {
  listed=$("${helm[@]}" list --all-namespaces --no-headers --max 1000000 --selector "$1" "${@:2}" | awk 'NF { print $2 "/" $1 }') ||
    die 6 "cannot list the cluster's releases"
}
live=(--deployed --failed --pending --uninstalling)

# find_ours: sets $ours to the releases with this bundle's label, $stale to those that it no longer holds,
# and $emptied to those that are uninstalled, but whose objects may not be gone.
find_ours() {
  local id
  list_releases "bundle.aicr/name=$bundle" --uninstalled
  emptied=$listed
  list_releases "bundle.aicr/name=$bundle" "${live[@]}" --uninstalled
  ours=$listed stale=''
  for id in $ours; do in_bundle "$id" || stale+=" $id"; done
}

# removal RELEASE: prints the command that removes it.
removal() { pasteable "$here/undeploy.sh" --release "$1" ${HELM_KUBECONTEXT:+--context "$HELM_KUBECONTEXT"}; }

report_stale() {
  local id
  for id in $stale; do
    if step_of "${id#*/}"; then
      say "Release ${id#*/} has moved from namespace ${id%/*} to ${namespaces[step]}, and the old one is still installed."
    else
      say "Release ${id#*/} in namespace ${id%/*} has this bundle's label, but is no longer in the bundle."
    fi
    say "  For a helm uninstall that keeps its data: $(removal "$id")"
  done
  [[ -z $stale ]] || $prune || if $named; then say "--prune removes them all."; else say "They may be another bundle's that has no --name either."; fi
}

# Helm reads the stored manifest for us: grep would miss JSON, quotes and Lists.
# sift RELEASE MODE [REVISION]: with "list", prints KIND NAME NAMESPACE FATE for each object; with "rest", the
# objects and hooks whose fate is "delete". Data is "precious"; "keep" is what Helm keeps by itself,
# which it never does inside a List.
sift() {
  mkdir -p "$work/sift/templates"
  printf 'apiVersion: v2\nname: sift\nversion: 0.1.0\n' >"$work/sift/Chart.yaml"
  cat >"$work/sift/templates/all.yaml" <<'TEMPLATE'
{{- range regexSplit "(?m)^---" .Values.text -1 }}{{ $doc := fromYaml . }}
{{- if and $doc.Error (not $doc.kind) }}{{ fail $doc.Error }}{{ end }}{{ $inList := kindIs "slice" $doc.items }}
{{- range ternary $doc.items (list $doc) $inList }}{{ if and .kind .metadata }}
{{- $notes := .metadata.annotations | default dict }}{{ $fate := "delete" }}
{{- if and (hasKey $notes "helm.sh/hook") (not $inList) }}
{{- else if eq (get $notes "helm.sh/resource-policy" | toString | lower | trim) "keep" }}{{ $fate = ternary "precious" "keep" $inList }}
{{- else if has .kind (list "Namespace" "CustomResourceDefinition" "PersistentVolumeClaim" "PersistentVolume") }}{{ $fate = "precious" }}
{{- end }}
---
{{ if eq $.Values.mode "list" }}object: {{ .kind }}.{{ regexReplaceAll "/?[^/]*$" (toString .apiVersion) "" }} {{ .metadata.name }} {{ .metadata.namespace | default $.Release.Namespace }} {{ $fate }}
{{ else if eq $fate "delete" }}{{ toJson . }}
{{ end }}{{ end }}{{ end }}{{ end }}
TEMPLATE
  "${helm[@]}" get manifest "${1#*/}" --namespace "${1%/*}" --revision "${3:-0}" >"$work/text" || return
  if [[ $2 == rest ]]; then "${helm[@]}" get hooks "${1#*/}" --namespace "${1%/*}" >>"$work/text" || return; fi
  helm template sift "$work/sift" --namespace "${1%/*}" --set "mode=$2" --set-file text=/dev/stdin <"$work/text" >"$work/sifted" || return
  if [[ $2 == rest ]]; then cat "$work/sifted"; else sed -n '/^object: /{s/^object: //;s/\. / /;p;}' "$work/sifted"; fi
}

# annotate KIND NAME NAMESPACE ANNOTATION...: an object that is already gone needs none.
annotate() {
  local found
  found=$("${kubectl[@]}" get "$1" "$2" --namespace "$3" --ignore-not-found --no-headers) || return
  [[ -z $found ]] || change "${kubectl[@]}" annotate --overwrite "$1" "$2" --namespace "$3" "${@:4}"
}

# protect RELEASE: an upgrade or rollback deletes what its chart lacks, unless the live object says keep.
# After a failed upgrade, Helm compares with the revision that was last deployed.
protect() {
  local objects revision kind name namespace fate
  objects=$(sift "$1" list) || return
  revision=$("${helm[@]}" history "${1#*/}" --namespace "${1%/*}" -o yaml |
    awk '/^  revision:/ { last = $2 } /^  status: deployed/ { good = last } END { if (good != last) print good }') || return
  [[ -z $revision ]] || objects+=$'\n'$(sift "$1" list "$revision") || return
  while read -r kind name namespace fate; do
    [[ $fate != precious && $fate != keep ]] || annotate "$kind" "$name" "$namespace" helm.sh/resource-policy=keep || return
  done <<<"$objects"
}
