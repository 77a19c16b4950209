# shellcheck shell=bash disable=SC2016,SC2034,SC2154 # Finds the secret values that no step will get.
# A step waits so long for the Secret that an earlier one has asked an operator for.
export AICR_SECRET_WAIT=${AICR_SECRET_WAIT:-120}
rendered=() unrendered=''

# Prints "makes: true" for an object that is the Secret, or that may have it made: a Job that names
# it in a command, or a custom resource that names it or that it is named after (db-app after db).
maker_template='{{ $secret := $.Values.secret }}
{{- range ternary $doc.items (list $doc) (kindIs "slice" $doc.items) }}{{ if and .kind .metadata }}
{{- $name := toString .metadata.name }}{{ $makes := false }}
{{- $isBeside := eq (toString (.metadata.namespace | default $.Release.Namespace)) $.Values.in }}
{{- $group := regexReplaceAll "/?[^/]*$" (toString .apiVersion) "" }}
{{- if and (contains "." $group) (not (hasSuffix ".k8s.io" $group)) }}
  {{- $isNamesake := hasPrefix (print $name "-") (print $secret "-") }}
  {{- $makes = or (and $isBeside $isNamesake) (contains (quote $secret) (toJson .spec)) }}
{{- else if eq .kind "Secret" }}{{ $makes = and $isBeside (eq $name $secret) }}
{{- else if eq .kind "Job" }}{{ $pod := ((.spec).template).spec | default dict }}
  {{- range concat ($pod.initContainers | default list) ($pod.containers | default list) }}
    {{- $words := regexSplit "[^a-z0-9.-]+" (print .command " " .args) -1 }}
    {{- $makes = or $makes (has $secret $words) }}
  {{- end }}
{{- end }}
---
makes: {{ $makes }}
{{ end }}{{ end }}'

# check_secrets STEPS: names all that those steps lack, but for what an earlier chosen step makes.
check_secrets() (
  set +ax # What the steps render may hold secrets.
  local i problems secret problem status=0
  for i in $1; do
    [[ -f $root/${folders[i]}/wrap.sh ]] || continue
    problems=$("$BASH" "$root/${folders[i]}/wrap.sh" missing) || exit
    while read -r secret problem <&3; do
      [[ -n $secret ]] || continue
      if [[ $secret != - ]]; then
        is_made_before "$i" "$secret" && continue
        problem+=", and no earlier step of this run is seen to make it"
      fi
      say "refused: ${folders[i]}: $problem"
      status=1
    done 3<<<"$problems"
  done
  exit "$status"
)

is_made_before() { # STEP SECRET: the nearest step is the likeliest.
  local i found
  for ((i = $1 - 1; i >= 0; i--)); do
    has "$chosen" "$i" || continue
    ((${#capabilities[@]})) || read_capabilities || return
    if [[ -z ${rendered[i]+set} ]]; then
      rendered[i]=$(render_step "$i" 2>/dev/null) || unrendered+=" $i"
    fi
    # It may itself be waiting for a Secret. What is needed gets the benefit of the doubt.
    has "$unrendered" "$i" && has "${needed[$1]}" "${releases[i]}" && return 0
    found=$(printf '%s\n' "${rendered[i]}" | for_each_document "$maker_template" \
      --namespace "${namespaces[i]}" --set-string "secret=$2,in=${namespaces[$1]}") || continue
    [[ $found == *'makes: true'* ]] && return 0
  done
  return 1
}

render_step() ( # STEP
  local UPSTREAM=("./${charts[$1]}") template=(helm template)
  cd "$root/${folders[$1]}" || exit
  [[ ! -f upstream.env ]] || read_upstream >&2 || exit
  [[ ! -f values.yaml ]] || UPSTREAM+=(-f values.yaml -f cluster-values.yaml)
  [[ ! -f wrap.sh ]] || template=("$BASH" wrap.sh helm template)
  unset AICR_SECRET_WAIT
  "${template[@]}" "${releases[$1]}" "${UPSTREAM[@]}" --namespace "${namespaces[$1]}" \
    "${capabilities[@]}"
)
