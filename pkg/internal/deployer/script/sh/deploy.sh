
usage="usage: deploy.sh [OPTION]...

  --context NAME     the kubeconfig context; the default is the current one
  --kubeconfig FILE  the kubeconfig; the default is KUBECONFIG
  --dry-run          check, then print the commands instead of running them
  --no-wait          do not wait for a release to become ready
  --timeout TIME     how long each attempt may take, such as 90s or 15m
  --retries N        try a failed step up to N more times
  --best-effort      after a failure, go on with the steps that do not need the failed one
  --only STEPS       run just these steps
  --skip STEPS       leave these steps out
  --from STEP        start at this step
  --adopt            take over releases that have no bundle label
  --recover          clear releases that a killed Helm left pending
  --prune            remove this bundle's releases that it no longer holds (needs aicr bundle --name)

A step is a folder, its number, a release or a component; STEPS may list several, with commas."

retries='' only='' skip='' from=0 best_effort=false adopt=false recover=false
resume=(${COMPONENT_WAIT_ARGS+env "COMPONENT_WAIT_ARGS=$COMPONENT_WAIT_ARGS"})
[[ -x $root/deploy.sh ]] || resume+=(bash)
resume+=("$root/deploy.sh")
set_option() {
  case $1 in
    --no-wait) export COMPONENT_WAIT_ARGS='' ;;
    --retries)
      [[ $2 =~ ^[0-9]{1,4}$ ]] || die 1 "--retries needs a number from 0 to 9999"
      retries=$((10#$2)) ;;
    --best-effort) best_effort=true ;;
    --only) only+=" $(steps_named "$2")" ;;
    --skip) skip+=" $(steps_named "$2")" ;;
    --from)
      [[ $2 != *,* ]] || die 1 "--from takes one step"
      from=$(steps_named "$2") ;;
    --adopt) adopt=true ;;
    --recover) recover=true ;;
    *) set_shared_option "$@" ;;
  esac
  has '--from --context --kube-context --kubeconfig' "$1" || resume+=("$@")
}
take_values+=' --retries --only --skip --from'
parse_options "$@"
choose_steps
export AICR_TIMEOUT=$timeout AICR_PRINT='' AICR_PRINTED='' AICR_SYNC='' AICR_RENDER=''
# --dry-run prints each step's commands. With DRY_RUN_FLAG alone, Helm itself tries them.
$dry_run && AICR_PRINT=yes
read_dry_run_flag

verify_bundle
connect
preflight
report_stale
# An old release and its moved successor would both claim the cluster-scoped objects.
prune_releases "$moved" || die_with_resume "${from%% *}" "a moved release could not be removed"

mkfifo "$work/stderr"
failed='' first_failed='' succeeded=0
for i in $chosen; do
  say "==> [$((i + 1))/${#folders[@]}] ${folders[i]}" \
    "(component ${components[i]}, namespace ${namespaces[i]})"
  unmet=''
  for release in ${needed[i]}; do
    has "$failed" "$release" && unmet=$release
  done
  if [[ -n $unmet ]]; then
    say "${folders[i]} is skipped: it needs $unmet"
  elif run_step "$i"; then
    succeeded=$((succeeded + 1))
    continue
  else
    $best_effort || die_with_resume "$i" "step ${folders[i]} failed"
    say "${folders[i]} failed; going on"
  fi
  failed+=" ${releases[i]}" first_failed=${first_failed:-$i}
done
[[ -z $failed ]] || die_with_resume "$first_failed" "failed or skipped:$failed"
prune_releases "$dropped" || die 1 "every step succeeded, but not every old release could be pruned"
$dry_run && say "Dry run: nothing was changed."
$dry_run || say "Bundle $bundle: $succeeded of ${#folders[@]} steps ran and succeeded."
