# shellcheck shell=bash disable=SC2016,SC2034,SC2154 # Applies a folder's patches.yaml to its chart's output.
# Line N of patch-probes.yaml is a patch that only marks the objects which patch N is for.

is_hook='hasKey (($doc.metadata).annotations | default dict) "helm.sh/hook"'
hooks_template="{{ if $is_hook }}"$'\n---{{ . }}{{ end }}'
ordinary_template="{{ if not ($is_hook) }}"$'\n---{{ . }}{{ end }}'
# Prints what a patch can select by, once for each object: Kustomize takes none twice.
heads_template='{{ if and $doc.kind ($doc.metadata).name }}
{{- $id := list $doc.apiVersion $doc.kind $doc.metadata.namespace $doc.metadata.name | toJson }}
{{- if not (hasKey $.Values $id) }}{{ $_ := set $.Values $id true }}
---
{{ pick $doc "apiVersion" "kind" "metadata" | toJson }}
{{ end }}{{ end }}'

# kustomize COUNT [LINES]: applies to stdin the first COUNT patches, then the probes on those LINES.
kustomize() {
  {
    printf '%s\n' 'resources: [/dev/stdin]' 'sortOptions: {order: fifo}' 'patches:'
    awk -v count="$1" '/^- / && ++seen > count { exit } { print }' "$folder/patches.yaml"
    [[ -z ${2:-} ]] || sed -n "$2p" "$folder/patch-probes.yaml"
  } >"$work/kustomization.yaml"
  kubectl kustomize --load-restrictor LoadRestrictionsNone "$work"
}

# matching COUNT LINES: prints the number of each of those probes that has found an object.
matching() { kustomize "$@" | sed -n 's/^aicr-patch-\([0-9]*\):.*/\1/p' | sort -nu; }
patch_name() { echo "patch $1 of ${folder##*/}/patches.yaml"; } # NUMBER

# as_template helm ARGUMENT...: sets $template to the helm template command that renders the same.
as_template() {
  template=(helm template)
  while (($#)) && [[ $1 != "$command" ]]; do shift; done
  [[ $command != diff ]] || shift
  shift
  while [[ ${1:-} == --install || ${1:-} == --allow-unreleased ]]; do shift; done
  template+=("${@:1:2}") # The release and its chart.
  while (($#)); do
    case $1 in
      -f | -n | --values | --namespace | --repo | --version | --kube-version | --api-versions | \
        --set | --set-string | --set-json | --set-file) template+=("${@:1:2}") ;;
      --values=* | --namespace=* | --version=* | --set*=* | --plain-http | \
        --insecure-skip-tls-verify) template+=("$1") ;;
    esac
    shift
  done
}

render_unpatched() { # helm ARGUMENT...: sets $templates and $crds.
  local template
  as_template "$@"
  if [[ $command != template ]]; then
    read_capabilities || return
    template+=("${capabilities[@]}")
  fi
  # A chart that reads the cluster with lookup may render only in Helm's own run.
  render_apart "${template[@]}" 2>/dev/null && return
  say "warning: helm template failed, so a patch for a hook or for crds/ would go unnoticed"
  templates='' crds=''
}

# check_reach: Helm shows a post-renderer neither crds/ nor, before version 4, hooks. A patch for
# one of those would be skipped.
check_reach() {
  local reached number
  reached=$({
    printf '%s\n' "$crds" ---
    printf '%s\n' "$templates" | for_each_document "$hooks_template"
  } | for_each_document "$heads_template" | matching 0 '1,$') || return
  for number in $reached; do
    say "$(patch_name "$number") reaches a hook or an object in crds/, which cannot be patched;" \
      "narrow its target"
  done
  [[ -z $reached ]] || return "$refusal"
}

# Helm 3 takes the post-renderer's program, and Helm 4 a plugin. Either way that is bash, so no file
# has to be executable.
with_patches() { # run COMMAND...
  local renderer=$BASH newlines=''
  if [[ $request != helm || $command == lint ]]; then
    "$@"
    return
  fi
  if is_helm_3; then
    ! $writes_files || die "$refusal" "Helm 3 would write ${folder##*/} to --output-dir unpatched"
  else
    renderer=aicr-patches
    add_plugin "$renderer" || return
  fi
  render_unpatched "${@:2}" || return
  check_reach || return
  ! helm_trims_objects || newlines=$(printf '%s\n' "$templates" | list_newlines) || return
  # Helm 4 drops what a post-renderer says, so that goes to descriptor 9.
  "$@" --post-renderer "$renderer" --post-renderer-args "$root/lib/post-render.sh" \
    --post-renderer-args "$folder" --post-renderer-args "ids:$newlines" 9>&2
}

add_plugin() { # NAME: for this run alone, beside the user's own.
  mkdir -p "$work/plugins/$1" || return
  printf '%s\n' 'apiVersion: v1' 'type: postrenderer/v1' "name: $1" 'version: 1.0.0' \
    'runtime: subprocess' 'runtimeConfig: {platformCommand: [{command: bash}]}' \
    >"$work/plugins/$1/plugin.yaml" || return
  HELM_PLUGINS=$work/plugins:$(env helm env HELM_PLUGINS) || return
  export HELM_PLUGINS
}
