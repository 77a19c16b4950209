#!/usr/bin/env bash
# Installs or upgrades this bundle's releases, in order. Written by aicr.
set -euo pipefail

folders=() releases=() components=() namespaces=() retries=() needs=()
# step FOLDER RELEASE COMPONENT NAMESPACE RETRIES NEEDS
step() { folders+=("$1") releases+=("$2") components+=("$3") namespaces+=("$4") retries+=("$5") needs+=("$6"); }
#: data

#: include root.sh

usage() {
  cat <<'USAGE'
usage: deploy.sh [--no-wait] [--best-effort] [--retries N]

  --no-wait      do not wait for a release to become ready
  --best-effort  after a failure, go on with the steps that do not need the failed one
  --retries N    try a failed step up to N more times

The cluster is the one that Helm would use: see KUBECONFIG and HELM_KUBECONTEXT.
USAGE
}

#: include verify.sh

# Errors that another attempt cannot cure.
permanent='field is immutable|is invalid|invalid ownership metadata|violates PodSecurity|is in progress'
permanent+='|not declared in schema|meet the specifications|chart requires kubeVersion|Apply failed with'
permanent+='|parse error|execution error|failed to parse|not found in .* repository|unknown flag|context .* does not exist'

# run_step INDEX
run_step() {
  local attempt=0 limit=${retry_limit:-${retries[$1]}} status pause
  while :; do
    status=0
    { "$BASH" "$here/${folders[$1]}/install.sh" 2>&1 >&3 3>&- | tee "$log" >&2; } 3>&1 || status=$?
    ((status != 0)) || return 0
    # install.sh exits 2 when it refuses.
    if ((status == 2 || attempt >= limit)) || grep -Eq "$permanent" "$log"; then return 1; fi
    attempt=$((attempt + 1))
    pause=$((attempt < 5 ? 5 * attempt * attempt : 120))
    say "${folders[$1]} failed; retry $attempt of $limit in ${pause}s"
    sleep "$pause"
  done
}

# unmet_need INDEX: prints a release that the step needs and that this run did not install.
unmet_need() {
  local release
  for release in ${needs[$1]}; do
    if [[ "$missing " == *" $release "* ]]; then echo "$release"; return; fi
  done
}

best_effort=false retry_limit=''
while (($#)); do
  case $1 in
    --no-wait) export COMPONENT_WAIT_ARGS='' ;;
    --best-effort) best_effort=true ;;
    --retries | --retries=*)
      if [[ $1 == *=* ]]; then value=${1#*=}; else shift; value=${1:-}; fi
      [[ $value =~ ^[0-9]{1,4}$ ]] || die 1 "--retries needs a number from 0 to 9999"
      retry_limit=$((10#$value))
      ;;
    -h | --help) usage; exit 0 ;;
    *) usage >&2; die 1 "unknown argument: $1" ;;
  esac
  shift
done

need helm
need kubectl
verify
log=$(mktemp "${TMPDIR:-/tmp}/aicr-deploy.XXXXXX")
trap 'rm -f "$log"' EXIT

resume="Fix the cause and run $0 again; finished steps are safe to repeat."
total=${#folders[@]} missing=''
for ((i = 0; i < total; i++)); do
  say "==> [$((i + 1))/$total] ${folders[i]} (component ${components[i]}, namespace ${namespaces[i]})"
  unmet=$(unmet_need "$i")
  if [[ -n $unmet ]]; then
    say "${folders[i]} is skipped: it needs $unmet"
  elif run_step "$i"; then
    continue
  elif $best_effort; then
    say "${folders[i]} failed; going on"
  else
    die 1 "step ${folders[i]} failed. $resume"
  fi
  missing+=" ${releases[i]}"
done
[[ -z $missing ]] || die 1 "failed or skipped:$missing. $resume"
say "Bundle $bundle: $total of $total steps succeeded."
