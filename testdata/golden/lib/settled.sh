# shellcheck shell=bash disable=SC2016,SC2034,SC2086,SC2154 # Keeps Helm from waiting for what is settled by design.
# Helm 4 would wait for ever for an OnDelete DaemonSet or a suspended Job, and either Helm for a
# claim that binds with a first Pod which the release does not have.
load render
waiting=unless_settled
# A chart that cannot be fetched fails the attempt, or a passing fault would leave it unseen.
unreachable='not a valid chart repository|failed to (fetch|download|do request|perform)'

# Prints a line for each thing that decides how to wait: what it is, a name, a namespace, and more.
settled_template='{{ range ternary $doc.items (list $doc) (kindIs "slice" $doc.items) }}
{{- if and .kind .metadata }}{{ $notes := .metadata.annotations | default dict }}
{{- $in := .metadata.namespace | default $.Release.Namespace }}{{ $spec := .spec | default dict }}
{{- $group := regexReplaceAll "/?[^/]*$" (toString .apiVersion) "" }}
{{- $kind := print .kind "." $group }}{{ $id := print $kind "/" .metadata.name " " $in }}
{{- $hook := get $notes "helm.sh/hook" | toString }}
{{- $isCustom := contains "." $group | and (not (hasSuffix ".k8s.io" $group)) }}
{{- if $isCustom }}{{ $spec = dict }}{{ end }}{{ $pod := ($spec.template).spec | default $spec }}
{{- $onDelete := eq (toString ($spec.updateStrategy).type) "OnDelete" }}
{{- $idle := or $spec.suspend $spec.paused (eq (toString $spec.replicas) "0") }}
---
lines: |
{{- if and (not $idle) (or (not $hook) (contains "pre-install" $hook)) }}
  {{- range $pod.volumes }}{{ with .persistentVolumeClaim }}
  mounts {{ .claimName }} {{ $in }}{{ end }}{{ end }}{{ end }}
{{- if $hook }}
  hook {{ $hook }}
{{- else if eq $kind "PersistentVolumeClaim." }}
  claim {{ .metadata.name }} {{ $in }} {{ get $spec "volumeName" | empty | ternary "" "bound:" }}
  {{- kindIs "invalid" $spec.storageClassName | ternary "(default)" $spec.storageClassName }}
{{- else if eq $kind "StorageClass.storage.k8s.io" }}
  class {{ .metadata.name }} {{ .volumeBindingMode }}
  {{- " " }}{{ get $notes "storageclass.kubernetes.io/is-default-class" }}
{{- else if has $kind (list "DaemonSet.apps" "Job.batch") | and (or $onDelete $spec.suspend) }}
  settled {{ $id }}
{{- else if has $kind (list "DaemonSet.apps" "Deployment.apps" "StatefulSet.apps") }}
  {{ or $onDelete $spec.paused | empty | ternary "rollout" "ignored" }} {{ $id }}
{{- else if eq $kind "Service." | and (eq (toString $spec.type) "LoadBalancer") }}
  state {{ $id }} jsonpath={.status.loadBalancer.ingress}
{{- else if eq $kind "CustomResourceDefinition.apiextensions.k8s.io" }}
  state {{ $id }} condition=Established
{{- else if eq $kind "Pod." }}
  state {{ $id }} condition=Ready
{{- else if $isCustom }}
  custom {{ $id }} {{ regexFindAll "[a-z0-9.-]+" (toJson .spec) -1 | uniq | join " " }}
{{- end }}
{{ end }}{{ end }}'

# unless_settled COMMAND...: runs a helm upgrade. If its --wait would never end, Helm waits as Helm
# 3 does, which still holds back the hooks. Only for a claim is all the waiting done here.
unless_settled() {
  local word previous='' words=() namespace limit=5m lines='' late wait=--wait=legacy
  for word; do
    [[ $previous == --namespace ]] && namespace=$word
    [[ $previous == --timeout ]] && limit=$word
    [[ $word == --wait ]] || words+=("$word")
    previous=$word
  done
  [[ $limit == *[!0-9]* ]] || limit+=s
  $dry_run || ((${#words[@]} == $#)) || lines=$(describe_chart "$@" 2>"$work/rendering") ||
    ! grep -E "$unreachable" "$work/rendering" >&2 || return
  late=$(late_claims) || return
  if [[ -z $late ]] && { ! grep -q '^settled ' <<<"$lines" || is_helm_3; }; then
    "$@"
    return
  fi
  [[ -z $late ]] || say "Not waited for, since each binds with its first Pod:$late"
  [[ -z $late ]] || wait=''
  "${words[@]}" $wait || return
  await_the_rest
}

describe_chart() ( # COMMAND...: a chart that does not render here is left to Helm's own run.
  set +ax # The objects may hold secrets.
  unset objects AICR_SECRET_WAIT
  objects=$(objects_to_come "$@") || exit
  [[ $objects =~ OnDelete|suspend|PersistentVolumeClaim ]] || exit 0
  printf '%s\n' "$objects" | for_each_document "$settled_template" --namespace "$namespace" |
    sed -n 's/^  //p'
)

objects_to_come() { # COMMAND...: few charts need to know the cluster, which takes three more calls.
  template_for "$@" && return
  ! grep -Eq "$unreachable" "$work/rendering" || return
  read_capabilities && template_for "$@" "${capabilities[@]}"
}

late_claims() { # Prints NAMESPACE/NAME for each claim of $lines that will stay pending.
  local what name in class classes each='{.metadata.name} {.volumeBindingMode}'
  each+=' {.metadata.annotations.storageclass\.kubernetes\.io/is-default-class}'
  while read -r what name in class; do
    [[ $what == claim ]] || continue
    is_mounted "$name" "$in" && continue
    classes=${classes-$(get "{range .items[*]}class $each{\"\\n\"}{end}" storageclasses || true)}
    awk -v class="$class" '$1 == "class" && $3 == "WaitForFirstConsumer" &&
      ($2 == class || $4 == "true" && class == "(default)") { found = 1 }
      END { exit !found }' <<<"$lines"$'\n'"$classes" || continue
    [[ $(get '{.status.phase}' pvc "$name" -n "$in") == Bound ]] || printf ' %s' "$in/$name"
  done <<<"$lines"
}

# is_mounted CLAIM NAMESPACE: an operator may mount a claim that a custom resource names. That
# counts only where a hook relies on Helm's wait.
is_mounted() {
  grep -qFx "mounts $1 $2" <<<"$lines" && return
  grep -Eq '^hook .*post-(install|upgrade)' <<<"$lines" || return
  has "$(sed -n 's/^custom [^ ]* [^ ]*//p' <<<"$lines")" "$1"
}

await_the_rest() { # Waits for those of $lines that Helm's own --wait would have waited for.
  local what name in state ready='{.status.conditions[?(@.type=="Ready")].status}'
  while read -r what name in state <&3; do
    [[ $what == custom || -n $late ]] || continue
    case $what in
      rollout) kubectl rollout status "$name" -n "$in" --timeout "$limit" ;;
      claim) has "$late" "$in/$name" || await "pvc/$name" 'jsonpath={.status.phase}=Bound' ;;
      state) [[ $(field '{.status.phase}') == Succeeded ]] || await "$name" "$state" ;;
      custom) is_helm_3 || [[ -z $(field "$ready") ]] || await "$name" condition=Ready ;;
    esac || return
  done 3<<<"$lines" >&2
}

field() { get "$1" "$name" -n "$in"; }
await() { kubectl wait "$1" -n "$in" --for "$2" --timeout "$limit"; } # OBJECT STATE
