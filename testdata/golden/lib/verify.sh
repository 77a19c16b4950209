# shellcheck shell=bash disable=SC2034,SC2154 # Refuses a bundle that was edited, but for cluster-values.yaml.
verify_bundle() (
  local editable='^[0-9a-f]{64}  [0-9]{3}-[^/]*/cluster-values\.yaml$' sum file folder files
  local for_git='^[0-9a-f]{64}  \.git(ignore|attributes)$' # Nothing installs from these.
  cd "$root" || exit
  [[ -s checksums.txt ]] || die 4 "checksums.txt is missing or empty; $rebuild"
  grep -Eqv '^[0-9a-f]{64}  .' checksums.txt && die 4 "checksums.txt is damaged; $rebuild"
  check_sums "$(grep -Ev "$editable|$for_git" checksums.txt)"
  while read -r sum file; do
    [[ -f $file ]] || die 4 "$file is missing; $rebuild"
    [[ $("${sha256[@]}" <"$file") == "$sum"* ]] || say "note: $file has been edited"
  done < <(grep -E "$editable" checksums.txt)
  for folder in ${folders[@]+"${folders[@]}"}; do
    [[ -f $folder/install.sh ]] || die 4 "$folder/install.sh is missing; $rebuild"
  done
  for folder in [0-9][0-9][0-9]-*; do # Helm would pack a stray file into the folder's chart.
    [[ -d $folder ]] || continue
    files=$(find -H "$folder" ! -type d)
    file=$(grep -aFxv -m 1 -f <(cut -c 67- checksums.txt) <<<"$files") || (($? == 1)) # 1: no stray
    [[ -z $file ]] || die 4 "$file is not in checksums.txt; move it out of $folder"
  done
)
