# shellcheck shell=bash disable=SC2016,SC2034,SC2154 # Reads the objects of a release.
# Helm parses the manifest: grep would miss JSON, quotes and Lists.
# An object's ACTION says what removing the release must do: "delete" it; "keep" it, as Helm does by
# itself, though never inside a List; or "detach" it, because it holds or owns data.
filter_template='{{- range regexSplit "(?m)^---" .Values.manifest -1 }}{{ $doc := fromYaml . }}
{{- if and $doc.Error (not $doc.kind) }}{{ fail $doc.Error }}{{ end }}
{{- $inList := kindIs "slice" $doc.items }}
{{- range ternary $doc.items (list $doc) $inList }}{{ if and .kind .metadata }}
  {{- $annotations := .metadata.annotations | default dict }}{{ $action := "delete" }}
  {{- $owns := contains (printf " %v/%v " .kind .metadata.name) (toString $.Values.owners) }}
  {{- $owns = and $owns (not (has .kind (list "Pod" "StatefulSet"))) }}
  {{- if and (hasKey $annotations "helm.sh/hook") (not $inList) }}
  {{- else if get $annotations "helm.sh/resource-policy" | toString | lower | trim | eq "keep" }}
    {{- $action = ternary "detach" "keep" $inList }}
  {{- else if list "Namespace" "CustomResourceDefinition" "PersistentVolumeClaim" "PersistentVolume"
    | has .kind | or $owns }}{{ $action = "detach" }}{{ end }}
---
{{ if eq $.Values.mode "list" -}}
object: {{ .kind }}.{{ regexReplaceAll "/?[^/]*$" (toString .apiVersion) "" }} {{ .metadata.name }}
  {{- " " }}{{ .metadata.namespace | default $.Release.Namespace }} {{ $action }}
{{ else if eq $action "delete" }}{{ toJson . }}
{{ end }}{{ end }}{{ end }}{{ end }}'

# The JSONPath of the ID of the release that holds an object.
holder_field='{.metadata.annotations.meta\.helm\.sh/release-namespace}'
holder_field+='/{.metadata.annotations.meta\.helm\.sh/release-name}'
policy_field='{.metadata.annotations.helm\.sh/resource-policy}'
field_managers() { get '{.metadata.managedFields[*].manager}' "$@" --show-managed-fields; }
cluster_kinds() { kubectl api-resources --namespaced=false --no-headers | awk '{ print $NF }'; }
holds_data() { grep -q ' detach$' <<<"$1"; } # OBJECTS
without() { awk '!seen[$1, $2, $3]++ && NR > FNR' <(echo "$2") - <<<"$1"; } # OBJECTS OTHERS

write_chart() { # NAME TEMPLATE
  mkdir -p "$work/$1/templates"
  printf 'apiVersion: v2\nname: %s\nversion: 0.1.0\n' "$1" >"$work/$1/Chart.yaml"
  printf '%s\n' "$2" >"$work/$1/templates/all.yaml"
}

data_owners() { # NAMESPACE: prints KIND/NAME for each object that would take data with it.
  local each='.metadata.ownerReferences[*]} {.kind}/{.name} {end}' owners kinds=pv,namespaces
  ${delete_pvcs:-false} || kinds+=,pvc,statefulsets
  owners='{range .items[?(@.kind!="StatefulSet")]'$each
  owners+='{range .items[?(@.spec.persistentVolumeClaimRetentionPolicy.whenDeleted=="Delete")]'$each
  get "$owners" "$kinds" --all-namespaces 2>/dev/null || get "$owners" pvc,statefulsets -n "$1"
}

filter_manifest() { # NAMESPACE MODE: "list" describes stdin's objects; "delete" prints those to go.
  write_chart filter "$filter_template"
  data_owners "$1" </dev/null | sed 's/.*/owners: "&"/' >"$work/filter/values.yaml" || return
  helm template filter "$work/filter" -n "$1" --set "mode=$2" --set-file manifest=/dev/stdin
}

objects_of() { # ID [REVISION]: prints KIND NAME NAMESPACE ACTION for each object.
  helm get manifest "${1#*/}" --namespace "${1%/*}" --revision "${2:-0}" |
    filter_manifest "${1%/*}" list | sed -n '/^object: /{s/^object: //;s/\. / /;p;}'
}

annotate() { # KIND NAME NAMESPACE ANNOTATION...: an object that is already gone needs none.
  local found
  found=$(kubectl get "$1" "$2" --namespace "$3" --ignore-not-found --no-headers) || return
  [[ -z $found ]] || change kubectl annotate --overwrite "$1" "$2" --namespace "$3" "${@:4}"
}
