#!/usr/bin/env bash
# Installs or upgrades this bundle's releases, in order. Written by aicr.
set -euo pipefail

folders=() releases=() components=() namespaces=() retries=() needs=()
# step FOLDER RELEASE COMPONENT NAMESPACE RETRIES NEEDS
step() { folders+=("$1") releases+=("$2") components+=("$3") namespaces+=("$4") retries+=("$5") needs+=("$6"); }
bundle='default'
step '001-web' 'web' 'web' 'shop' '5' ''

here=$(CDPATH='' cd -- "$(dirname -- "${BASH_SOURCE[0]}")" && pwd)
say() { printf '%s\n' "$*" >&2; }
# die STATUS MESSAGE
die() { say "${0##*/}: $2"; exit "$1"; }
need() { command -v "$1" >/dev/null || die 1 "$1 is not on PATH"; }
trap 'exit 130' INT
trap 'exit 143' TERM

usage() {
  cat <<'USAGE'
usage: deploy.sh [--no-wait] [--best-effort] [--retries N]

  --no-wait      do not wait for a release to become ready
  --best-effort  after a failure, go on with the steps that do not need the failed one
  --retries N    try a failed step up to N more times

The cluster is the one that Helm would use: see KUBECONFIG and HELM_KUBECONTEXT.
USAGE
}

# Refuses a bundle that is not as it was written. Only cluster-values.yaml is for editing.
verify() {
  local start=$PWD again editable sum report line file listed folder found i
  cd "$here"
  again="write the bundle again with 'aicr bundle'"
  editable='^[0-9a-f]{64}  [0-9]{3}-[^/]*/cluster-values\.yaml$'
  if command -v sha256sum >/dev/null; then
    sum=(sha256sum)
  elif command -v shasum >/dev/null; then
    sum=(shasum -a 256)
  else
    die 1 "neither sha256sum nor shasum is on PATH"
  fi
  [[ -s checksums.txt ]] || die 4 "checksums.txt is missing or empty; $again"
  if grep -Eqv '^[0-9a-f]{64}  .' checksums.txt; then die 4 "checksums.txt is damaged; $again"; fi
  if ! report=$(grep -Ev "$editable" checksums.txt | LC_ALL=C "${sum[@]}" -c - 2>&1); then
    grep -v ': OK$' <<<"$report" >&2 || true
    die 4 "the bundle does not match checksums.txt; $again"
  fi
  while IFS= read -r line; do
    [[ $line =~ $editable ]] || continue
    file=${line:66}
    [[ -f $file ]] || die 4 "$file is missing; $again"
    [[ $("${sum[@]}" <"$file") == "${line:0:64}"* ]] || say "note: $file has been edited"
  done <checksums.txt
  for ((i = 0; i < ${#folders[@]}; i++)); do
    [[ -f ${folders[i]}/install.sh ]] || die 4 "${folders[i]}/install.sh is missing; $again"
  done
  # Helm would pack a stray file into the folder's chart.
  listed=$'\n'$(cut -c 67- checksums.txt)$'\n'
  for folder in [0-9][0-9][0-9]-*; do
    [[ -d $folder ]] || continue
    found=$(find -H "$folder" ! -type d)
    while IFS= read -r file; do
      [[ -z $file || $listed == *$'\n'"$file"$'\n'* ]] || die 4 "$file is not in checksums.txt; move it out of $folder"
    done <<<"$found"
  done
  cd "$start"
}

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
