# shellcheck shell=bash disable=SC2034,SC2154 # Searches what a chart renders.

# for_each_document TEMPLATE FLAG...: runs a Helm template on each YAML document of stdin, with its
# text as the dot and its content as $doc. Helm is the one YAML parser at hand.
for_each_document() {
  # shellcheck disable=SC2016
  local chart each='{{ range regexSplit "(?m)^---" .Values.stream -1 }}{{ $doc := fromYaml . }}'
  chart=$(mktemp -d "$work/eachXXXXXX") || return # Several may run at once, in a pipeline.
  write_chart "${chart##*/}" "$each$1{{ end }}"
  HELM_DEBUG=false helm template each "$chart" --set-file stream=/dev/stdin "${@:2}"
}
