# steps_named NAMES: prints the index of each step that one of the comma-separated names stands for.
steps_named() {
  local names name found i
  IFS=, read -ra names <<<"$1"
  for name in "${names[@]}"; do
    found=''
    for ((i = 0; i < ${#folders[@]}; i++)); do
      if has "${folders[i]} ${folders[i]}/ ${folders[i]%%-*} $((i + 1)) ${releases[i]} ${components[i]}" "$name"; then found+="$i "; fi
    done
    [[ -n $name && -n $found ]] || die 1 "there is no step '$name'; the steps are: ${folders[*]}"
    printf '%s' "$found"
  done
}

# Errors that another attempt cannot cure.
permanent='field is immutable|is invalid|invalid ownership metadata|violates PodSecurity|is in progress|Too long'
permanent+='|not declared in schema|meet the specifications|chart requires kubeVersion|Apply failed with|duplicate entries for key'
permanent+='|parse error|execution error|error calling|nil pointer|failed to parse|cannot unmarshal|expected (numeric|string|list|map)'
permanent+='|not found in .* repository|no chart (name|version) found|: not found$|401 Unauthorized|403 Forbidden|404 Not Found|cannot .* resource .* in API group'
permanent+='|updates to statefulset spec|is immutable|namespaces ".*" (not found|already exists)|unknown flag'

existing_objects() {
  "${kubectl[@]}" get namespaces,customresourcedefinitions --no-headers | awk 'NF { print $1 }'
}

# crd_names FOLDER: prints every name that looks like a CRD's in the crds/ of the folder's chart.
crd_names() (
  cd "$1"
  CHART='' REPO='' VERSION=''
  for path in ./chart ./*.tgz; do [[ ! -e $path ]] || CHART=$path; done
  # shellcheck source=/dev/null
  [[ ! -f upstream.env ]] || source ./upstream.env
  helm show crds "${CHART:-.}" ${REPO:+--repo "$REPO"} ${VERSION:+--version "$VERSION"} | tr -cs 'a-z0-9.-' '\n' | grep '\..*\.' | sort -u || true
)

# mark_new INDEX: records the step's new namespaces and CRDs as this bundle's, for undeploy.sh.
mark_new() {
  local now object ours="${namespaces[$1]} ${declares[$1]}" crds=unread new=()
  now=$(existing_objects) || return
  for object in $(grep -Fxv -f <(echo "$known") <<<"$now" || true); do
    if [[ $object == namespace/* ]]; then
      has "$ours" "${object#*/}" || continue
    else
      # Someone else may be installing CRDs at this very moment.
      [[ $crds != unread ]] || crds=$(crd_names "$here/${folders[$1]}")
      has "$crds" "${object#*/}" || continue
    fi
    new+=("$object")
  done
  known=$now
  ((${#new[@]} == 0)) || "${kubectl[@]}" annotate "${new[@]}" "bundle.aicr/made-by=$bundle" >/dev/null
}

# keep_data RELEASE: readies a release for a chart that may lack its namespaces, CRDs, volumes and StatefulSets.
keep_data() {
  local objects
  objects=$(sift "$1" list) && protect "$1" && keep_claims "$1" "$objects"
}

# recover RELEASE: clears what a killed Helm left behind, deleting no data.
recover() {
  local release=${1#*/} namespace=${1%/*} status objects flags=(--no-hooks)
  status=$("${helm[@]}" status "$release" --namespace "$namespace" | sed -n 's/^STATUS: //p' | head -n 1) || return
  case $status in
    pending-upgrade | pending-rollback)
      [[ $(helm version --short) == v3.* ]] || flags+=(--server-side=true --force-conflicts)
      keep_data "$1" && change "${helm[@]}" rollback "$release" --namespace "$namespace" "${flags[@]}"
      ;;
    pending-install | uninstalling)
      objects=$(sift "$1" list) || return
      if grep -q ' precious$' <<<"$objects"; then
        # An uninstall would delete those. The next install finds its objects by their annotations.
        change "${kubectl[@]}" delete "${HELM_DRIVER:-secret}" --namespace "$namespace" -l "owner=helm,name=$release"
      else
        keep_claims "$1" "$objects" || return
        # The record outlives a wait that times out, so that the next run does not install over dying objects.
        change "${helm[@]}" uninstall "$release" --namespace "$namespace" --no-hooks --keep-history --wait --timeout "${AICR_TIMEOUT:-5m}" || return
        change "${helm[@]}" uninstall "$release" --namespace "$namespace"
      fi
      ;;
  esac
}

# inherits INDEX: whether a namespace that the step declares is held by a release that this run adopts.
inherits() {
  local namespace holder
  for namespace in ${declares[$1]}; do
    holder=$("${kubectl[@]}" get namespace "$namespace" --ignore-not-found \
      -o 'jsonpath={.metadata.annotations.meta\.helm\.sh/release-namespace}/{.metadata.annotations.meta\.helm\.sh/release-name}') || return
    if has "$unlabelled" "${holder:-/}" && in_bundle "$holder" && has "$chosen" "$step"; then return 0; fi
  done
  return 1
}

# run_step INDEX
run_step() {
  local id=${namespaces[$1]}/${releases[$1]} limit=${retry_limit:-${retries[$1]}} attempt=0 adopting='' relabel='' status pause
  if has "$stuck" "$id"; then
    recover "$id" || return
    # A rollback can bring back a revision from before the release was adopted.
    adopting=yes
  fi
  if has "$unlabelled" "$id"; then
    adopting=yes relabel=yes
    has "$stuck" "$id" || keep_data "$id" || return
  elif $adopt && inherits "$1"; then
    relabel=yes
  fi
  if $print_only; then
    AICR_ADOPT=$adopting AICR_RELABEL=$relabel AICR_PRINT=yes AICR_PRINTED=${printed:-} "$BASH" "$here/${folders[$1]}/install.sh" || return
    printed="${printed:-} ${namespaces[$1]} ${declares[$1]}"
    return
  fi
  while :; do
    status=0
    { AICR_ADOPT=$adopting AICR_RELABEL=$relabel "$BASH" "$here/${folders[$1]}/install.sh" 2>&1 >&3 3>&- | tee "$work/log" >&2; } 3>&1 || status=$?
    $dry_run || mark_new "$1" || say "warning: what ${folders[$1]} made is not marked, so undeploy.sh will not offer to delete it"
    ((status != 0)) || return 0
    # install.sh exits 2 when it refuses.
    if $dry_run || ((status == 2 || attempt >= limit)) || grep -Eq "$permanent" "$work/log"; then return 1; fi
    attempt=$((attempt + 1))
    pause=$((attempt < 5 ? 5 * attempt * attempt : 120))
    say "${folders[$1]} failed; retry $attempt of $limit in ${pause}s"
    sleep "$pause"
  done
}

# remove RELEASES
remove() {
  local id command=("$BASH" "$here/undeploy.sh" ${HELM_KUBECONTEXT:+--context "$HELM_KUBECONTEXT"} ${AICR_TIMEOUT:+--timeout "$AICR_TIMEOUT"})
  [[ -n $1 ]] || return 0
  say "==> pruning$1"
  for id in $1; do command+=(--release "$id"); done
  change "${command[@]}"
}
