
# It waits only if COMPONENT_WAIT_ARGS says so, and AICR_TIMEOUT bounds that and the hooks.
[[ $# == 2 && $1 =~ ^[a-z0-9-]+/[a-z0-9.-]+$ && $2 =~ ^[1-9][0-9]*$ ]] ||
  reject "usage: rollback.sh NAMESPACE/RELEASE REVISION"
id=$1 revision=$2 release=${1#*/}
flags=(--namespace "${1%/*}" --timeout "${AICR_TIMEOUT:-10m}")
read_cluster_variables
read_dry_run_flag
make_work_dir

objects_to_come() { helm get manifest "$release" --namespace "${id%/*}" --revision "$revision"; }

# What an upgrade dropped and kept is in no release, and a rollback stops at it. Only an upgrade
# takes it back, so this upgrades the release to a chart of the old revision's objects.
take_back_kept_objects() {
  local wanted now objects
  wanted=$(objects_of "$id" "$revision") || return
  now=$(objects_of "$id") || return
  grep -Eq ' (detach|keep)$' <<<"$(without "$wanted" "$now")" || return 0
  set +ax # The objects may hold secrets, as may Helm's errors. Neither is shown or stored.
  write_chart earlier '{{ .Values.objects }}'
  objects=$(objects_to_come) || return
  # shellcheck disable=SC2046
  helm upgrade "$release" "$work/earlier" "${flags[@]}" --no-hooks --reset-values \
    $(force_conflicts) --set-file objects=/dev/stdin < <(printf '%s\n' "$objects") &>/dev/null ||
    say "warning: release $id could not take back the objects that were kept from it"
}

roll_back() {
  $dry_run || take_back_kept_objects || return
  # shellcheck disable=SC2046,SC2086
  unless_settled change helm rollback "$release" "$revision" "${flags[@]}" \
    ${COMPONENT_WAIT_ARGS:-} $(force_conflicts)
}

keeping_data "$id" roll_back
