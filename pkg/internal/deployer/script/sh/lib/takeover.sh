# shellcheck shell=bash disable=SC2034,SC2046,SC2059,SC2154 # Takes over what is in a step's way, and deletes no data.

# take_over STEP: AICR_ADOPT lets install.sh upgrade a release that has no label, and AICR_RELABEL
# lets it override the labels that such a release gave a namespace.
take_over() {
  local id=${ids[$1]} namespace holder
  if has "$pending" "$id"; then
    recover_release "$id" || return
    AICR_ADOPT=yes # A rollback can bring back a revision from before the release was adopted.
  fi
  if has "$unlabelled" "$id"; then
    AICR_ADOPT=yes AICR_RELABEL=yes
  elif $adopt; then
    for namespace in ${declared[$1]}; do
      holder=$(get "$holder_field" namespace "$namespace") || break
      has "$unlabelled" "${holder:-/}" && has "$chosen_ids" "$holder" && AICR_RELABEL=yes
    done
  fi
  return 0
}

recover_release() { # ID: clears what a killed Helm left behind.
  local release=${1#*/} namespace=${1%/*} status objects
  status=$(helm status "$release" --namespace "$namespace" | sed -n 's/^STATUS: //p') || return
  case ${status%%$'\n'*} in
    pending-upgrade | pending-rollback)
      keep_data "$1" || return
      change helm rollback "$release" --namespace "$namespace" --no-hooks $(force_conflicts) ;;
    pending-install | uninstalling)
      objects=$(objects_of "$1") || return
      if holds_data "$objects"; then
        # Only Helm's record goes. The next install finds the objects by their annotations.
        change kubectl delete "${HELM_DRIVER:-secret}" --namespace "$namespace" \
          -l "owner=helm,name=$release"
        return
      fi
      keep_claims "$1" "$objects" || return
      # The record outlives a wait that times out, so that no run installs over dying objects.
      change helm uninstall "$release" --namespace "$namespace" --no-hooks --keep-history \
        --wait --timeout "${timeout:-5m}" || return
      change helm uninstall "$release" --namespace "$namespace" ;;
  esac
}

# hand_over STEP: Helm takes no object that names another release. If that is what stopped the step,
# gives it the bundle's namespace, CRD or volume, unless the other release still holds it.
hand_over() {
  local kinds='(CustomResourceDefinition|Namespace|PersistentVolume|PersistentVolumeClaim)'
  local error=' "([^"]+)" in namespace "([^"]*)" exists' object found holder patch
  local marks='{.metadata.annotations.bundle\.aicr/made-by}'
  [[ $(<"$work/log") =~ $kinds$error ]] || return
  object=("${BASH_REMATCH[@]:1:2}" --namespace "${BASH_REMATCH[3]:-default}")
  found=$(get "$holder_field $marks ${marks/made/left}" "${object[@]}") || return
  holder=${found%% *}
  has "$ours" "$holder" || has "$found" "$bundle" || return
  patch='{"metadata":{"labels":{"app.kubernetes.io/managed-by":"Helm"},"annotations":{'
  patch+='"meta.helm.sh/release-namespace":"%s","meta.helm.sh/release-name":"%s"}}}'
  printf -v patch "$patch" "${namespaces[$1]}" "${releases[$1]}"
  if [[ $holder == / || $holder == "${ids[$1]}" ]] || may_hold "$holder" "${object[@]}"; then
    say "Nothing is lost. If only ${releases[$1]} is to hold ${object[*]:0:2}, hand it over first:"
    say "  $(pasteable kubectl patch "${object[@]}" --type merge -p "$patch")"
    return 1
  fi
  change kubectl patch "${object[@]}" --type merge -p "$patch"
}

may_hold() { # ID KIND NAME
  local objects
  objects=$(objects_of "$1" 2>&1) || [[ $objects == *'release: not found'* ]] || return 0
  grep -q "^$2[^ ]* $3 " <<<"$objects"
}
