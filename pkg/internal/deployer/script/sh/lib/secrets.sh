# shellcheck shell=bash disable=SC2016,SC2034,SC2154 # Reads a release's secret values, for Helm alone.
# A value is held in base64, which keeps every byte, and in an array, which cannot be exported.
# None goes through a here-string, which is a temporary file.
kinds=() names=() keys=() openings=() closings=() encoded=()
not_yet=3 # The status of a source that an earlier step may still make.

encode() { base64 | tr -d '\n'; }
decode() { printf %s "$1" | base64 -d; }

# PATH is a list of keys. With it a source is one text, and without it a whole values file.
from_sops() { add_source sops "$1" '' "${@:2}"; } # FILE [PATH...]
from_secret() { add_source secret "$@"; }         # NAME KEY [PATH...]
from_env() { add_source env "$1" '' "${@:2}"; }   # VARIABLE PATH...

add_source() { # KIND NAME KEY [PATH...]
  local key opening='' closing=''
  for key in "${@:4}"; do
    opening+="{? !!binary \"$(printf %s "$key" | encode)\" : "
    closing+='}'
  done
  kinds+=("$1") names+=("$2") keys+=("$3") openings+=("$opening") closings+=("$closing")
  value_count=${#kinds[@]}
}

print_values() { # SOURCE: prints it as a values file. Helm takes !!binary for text, unparsed.
  if [[ -n ${openings[$1]} ]]; then
    printf '%s!!binary "%s"%s\n' "${openings[$1]}" "${encoded[$1]}" "${closings[$1]}"
  else
    decode "${encoded[$1]}"
  fi
}

# Each reader runs in a subshell. It prints its value in base64, or the reason for its failure.
fail() { # STATUS REASON...
  printf '%s\n' "${*:2}"
  exit "$1"
}

read_sops() { # FILE
  local plain=() decrypt=(sops --decrypt --input-type yaml --output-type yaml "$folder/$1")
  type -P sops >/dev/null || fail 1 "sops is not on PATH, and $1 needs it"
  plain[0]=$("${decrypt[@]}" 2>/dev/null | encode) ||
    fail 1 "sops cannot decrypt $1: $("${decrypt[@]}" 2>&1 >/dev/null | tr -s '|\n ' ' ')"
  printf %s "${plain[0]}"
}

read_secret() { # NAME KEY
  local found=() secret="Secret $1 in namespace $namespace"
  local pick='{{range $key, $value := .data}}{{if eq $key "'$2'"}}:{{or $value ""}}{{end}}{{end}}'
  found[0]=$(kubectl get secret "$1" --namespace "$namespace" --ignore-not-found \
    -o "go-template=found$pick") || fail 1 "$secret cannot be read"
  case ${found[0]} in
    found:*) printf %s "${found[0]#found:}" ;;
    found) fail "$not_yet" "$secret has no key $2" ;;
    *) fail "$not_yet" "$secret does not exist" ;;
  esac
}

read_env() { # VARIABLE
  printenv "$1" >/dev/null || fail 1 "the environment variable $1 is not set"
  printf %s "${!1}" | encode
}

is_utf8() { # BASE64: Helm would replace each byte that is not.
  local more=$'[\x80-\xbf]' letter=$'[^\x80-\xff]'
  letter+=$'|[\xc2-\xdf]'$more$'|[\xe0-\xef]'$more$more$'|[\xf0-\xf4]'$more$more$more
  [[ $(decode "$1" | LC_ALL=C tr '\0' ' ' | LC_ALL=C grep -Evxc "($letter)*") == 0 ]]
}

is_values_file() { # BASE64
  write_chart empty ''
  decode "$1" | helm template empty "$work/empty" --values - &>/dev/null
}

read_source() { # SOURCE: sets its place in $encoded, or else $problem.
  local status=0 name="${keys[$1]:+key ${keys[$1]} of Secret }${names[$1]}"
  encoded[$1]=$("read_${kinds[$1]}" "${names[$1]}" "${keys[$1]}") || status=$?
  if ((status != 0)); then
    problem=${encoded[$1]}
    return "$status"
  fi
  if [[ -n ${openings[$1]} ]]; then
    problem="$name is not UTF-8 text, which a Helm value must be"
    is_utf8 "${encoded[$1]}"
  elif [[ ${kinds[$1]} == secret ]]; then
    problem="$name is not a values file; for a single value, give its valuesFrom entry a path"
    is_values_file "${encoded[$1]}"
  fi
}

# list_missing: prints SECRET PROBLEM for each source that cannot be read. SECRET is the name of one
# that may yet be made, or else a hyphen.
list_missing() {
  local i status
  for i in "${!kinds[@]}"; do
    status=0
    read_source "$i" || status=$?
    case $status in
      0) ;;
      "$not_yet") printf '%s\n' "${names[i]} $problem" ;;
      *) printf '%s\n' "- $problem" ;;
    esac
  done
}

# read_sources SECONDS: waits so long for Secrets. Sets $problems, and $hopeless to those of them
# that waiting does not cure.
read_sources() {
  local i status announced deadline=$((SECONDS + $1))
  problems='' hopeless=''
  for i in "${!kinds[@]}"; do
    announced=false
    while :; do
      status=0
      read_source "$i" || status=$?
      [[ $status == "$not_yet" && -z $hopeless && $SECONDS -lt $deadline ]] || break
      $announced || say "$problem; waiting up to ${1}s for it"
      announced=true
      stoppable sleep 2
    done
    ((status == 0)) || problems+=$'\n'"  $problem"
    ((status == 0 || status == not_yet)) || hopeless+=$problem
  done
}

# AICR_SECRET_WAIT is set by a caller that knows of an earlier step for each missing Secret. A dry
# run and a diff have not run that step, so they pass over the release.
need_sources() { # ARGUMENT...
  local wait=${AICR_SECRET_WAIT:-0} is_preview=$dry_run
  [[ $wait =~ ^(0|[1-9][0-9]{0,5})$ ]] || die "$refusal" "AICR_SECRET_WAIT takes seconds"
  [[ $command == diff || -n ${DRY_RUN_FLAG:-} ]] && is_preview=true
  $is_preview && wait=0
  read_sources "$wait"
  [[ -n $problems ]] || return 0
  if $is_preview && [[ -z $hopeless && -n ${AICR_SECRET_WAIT:-} ]]; then
    printf '%s\n' "${folder##*/} cannot be tried until an earlier step has run:$problems"
    has "$*" --detailed-exitcode && exit 2
    exit 0
  fi
  say "${folder##*/} lacks secret values:$problems"
  exit "$refusal"
}

with_secrets() { # COMMAND...
  local word words=()
  if [[ $request == missing ]]; then
    list_missing
    return
  fi
  ! $writes_files || [[ $request == write_crds ]] ||
    die "$refusal" "--output-dir would write the secret values of ${folder##*/} to files"
  need_sources "$@"
  if [[ ${AICR_SHOW_SECRETS:-} == true ]]; then
    "$@"
    return
  fi
  export HELM_DEBUG=false # Helm would print the values, and all that it has rendered.
  for word; do
    [[ $word == --debug || $word == --debug=* ]] || words+=("$word")
  done
  case $command${AICR_RENDER:+,render} in
    template | *,render) masked "${words[@]}" ;; # The objects are what was asked for.
    diff) masked "${words[@]}" --output simple ;; # The old values are not known, to mask them.
    lint) masked to_stderr "${words[@]}" 2>&1 ;;
    upgrade)
      masked "${words[@]}" >/dev/null || return
      echo "Helm succeeded. Its report and the chart's notes are hidden: they may hold secrets." ;;
  esac
}

to_stderr() { "$@" >&2; }
