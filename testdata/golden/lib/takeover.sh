# shellcheck shell=bash disable=SC2034,SC2046,SC2154 # Takes over what is in a step's way, and deletes no data.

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
