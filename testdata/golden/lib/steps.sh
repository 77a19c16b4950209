# shellcheck shell=bash disable=SC2034,SC2086,SC2154 # Picks and runs steps. A STEP indexes the arrays of releases.sh.
chosen='' chosen_ids=''

# Errors that another attempt cannot cure.
permanent='is immutable|is invalid|invalid ownership metadata|violates PodSecurity|is in progress'
permanent+='|not declared in schema|meet the specifications|chart requires kubeVersion|Too long'
permanent+='|Apply failed with|duplicate entries for key|parse error|execution error|error calling'
permanent+='|nil pointer|failed to parse|cannot unmarshal|expected (numeric|string|list|map)'
permanent+='|not found in .* repository|no chart (name|version) found|: not found$|401 Unauthorized'
permanent+='|403 Forbidden|404 Not Found|cannot .* resource .* in API group|unknown flag'
permanent+='|updates to statefulset spec|namespaces ".*" (not found|already exists)|post render'

steps_named() { # NAMES: prints each step that one of the comma-separated names stands for.
  local names name found i
  IFS=, read -ra names <<<"$1"
  for name in "${names[@]}"; do
    found=''
    for i in "${!folders[@]}"; do
      has "${folders[i]} ${folders[i]}/ ${folders[i]%%-*} $((i + 1))" "$name" ||
        has "${releases[i]} ${components[i]}" "$name" && found+="$i "
    done
    [[ -n $name && -n $found ]] || die 1 "there is no step '$name'; the steps are: ${folders[*]}"
    printf '%s' "$found"
  done
}

# Sets $chosen to the steps that --from, --only and --skip leave, and $chosen_ids to their releases.
choose_steps() {
  local i
  for ((i = ${from%% *}; i < ${#folders[@]}; i++)); do
    has "${only:-$i}" "$i" || continue
    has "$skip" "$i" || chosen+=" $i" chosen_ids+=" ${ids[i]}"
  done
  [[ -n $chosen ]] || die 1 "these options leave no step to run"
}

run_step() { # STEP
  local -x AICR_ADOPT='' AICR_RELABEL=''
  local folder=${folders[$1]} limit=${retries:-${retry_limits[$1]}} attempt status pause on_stop=''
  $dry_run || on_stop="mark_new_objects $1"
  take_over "$1" || return
  for ((attempt = 1; ; attempt++)); do
    status=0
    tee "$work/log" <"$work/stderr" >&2 & # In a pipeline, the script would be out of stop's reach.
    stoppable "$BASH" "$root/$folder/install.sh" 2>"$work/stderr" || status=$?
    wait
    # Whoever pastes the printed commands will have made these namespaces by the next step.
    [[ -n $AICR_PRINT && $status == 0 ]] && AICR_PRINTED+=" ${declared[$1]}"
    $dry_run && return "$status"
    mark_new_objects "$1" ||
      say "warning: what $folder made is not marked, so undeploy.sh will not offer to delete it"
    ((status == 0)) && return
    hand_over "${ids[$1]}" && ((attempt--)) && continue
    ((status == 2 || attempt > limit)) && return 1
    grep -Eq "$permanent" "$work/log" && return 1
    pause=$((attempt < 5 ? 5 * attempt * attempt : 120))
    say "$folder failed; retry $attempt of $limit in ${pause}s"
    stoppable sleep "$pause"
  done
}

namespaces_and_crds() { kubectl get namespaces,crds --no-headers | awk 'NF { print $1 }'; }

# mark_new_objects STEP: records its new namespaces and CRDs as this bundle's, for undeploy.sh.
# Someone else may be making others at this very moment.
mark_new_objects() {
  local now appeared crds='' object own new=()
  now=$(namespaces_and_crds) || return
  appeared=$(grep -Fxv -f <(echo "$existing") <<<"$now" || true)
  existing=$now
  [[ $appeared == *customresourcedefinition* ]] && crds=$(crd_names "$1")
  for object in $appeared; do
    own=$crds
    [[ $object == namespace/* ]] && own=${declared[$1]}
    has "$own" "${object#*/}" && new+=("$object")
  done
  ((${#new[@]} == 0)) || kubectl annotate "${new[@]}" "bundle.aicr/made-by=$bundle" >/dev/null
}

crd_names() ( # STEP: prints every name that looks like a CRD's in the crds/ of its chart.
  local UPSTREAM=("./${charts[$1]}")
  cd "$root/${folders[$1]}" || exit
  [[ -f upstream.env ]] && read_upstream
  helm show crds "${UPSTREAM[@]}" | tr -cs 'a-z0-9.-' '\n' | grep '\..*\.' | sort -u
)

prune_releases() { # IDS, each after a space
  local flags=(${context:+--context "$context"} ${timeout:+--timeout "$timeout"})
  $prune && [[ -n $1 ]] || return 0
  say "==> pruning$1"
  change env "$BASH" "$root/undeploy.sh" ${1// / --release } ${flags[@]+"${flags[@]}"}
}

# die_with_resume STEP MESSAGE: prints a command that repeats this run from any folder and shell.
die_with_resume() {
  [[ -n $DRY_RUN_FLAG ]] && resume=(env "DRY_RUN_FLAG=$DRY_RUN_FLAG" "${resume[@]}")
  # KUBECONFIG_FLAG may still be set then, and only the option wins over it.
  $kubeconfig_was_flag && resume+=(--kubeconfig "$KUBECONFIG")
  resume+=(${context:+--context "$context"} --from "${folders[$1]}")
  die 1 "$2. Fix the cause, then resume with:"$'\n'"  $(pasteable "${resume[@]}")"
}
