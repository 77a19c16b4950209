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
