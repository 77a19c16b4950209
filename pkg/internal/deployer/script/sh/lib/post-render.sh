# shellcheck shell=bash disable=SC1091,SC2034,SC2154 # Helm's post-renderer; with_patches passes its arguments.
# The objects may hold secrets, so they stay in pipes and in variables that are not exported.
set +ax
unset objects hooks patched
{ true >&9; } 2>/dev/null && exec 2>&9
source "$(dirname -- "${BASH_SOURCE[0]}")/common.sh" || exit 4
load objects render patch newlines
folder=$1 newlines=${2#ids:}
make_work_dir

objects=$(cat) hooks=''
[[ -z $newlines ]] || objects=$(printf '%s\n' "$objects" | restore_newlines "$newlines")
# Only Helm 4 sends hooks. They pass unchanged, also those that repeat another object.
if [[ $objects == *helm.sh/hook* ]]; then
  hooks=$(printf '%s\n' "$objects" | for_each_document "$hooks_template")
  objects=$(printf '%s\n' "$objects" | for_each_document "$ordinary_template")
fi

count=$(grep -c '^- ' "$folder/patches.yaml")
patched=$(printf '%s\n' "$objects" | kustomize "$count")
for ((number = 1; number <= count; number++)); do
  found=$(printf '%s\n' "$objects" | matching $((number - 1)) "$number")
  [[ -n $found ]] || reject "$(patch_name "$number") matches no object of the chart"
done
# Helm 4 takes no output at all for a failure, but the patches may have deleted every object.
printf '%s\n' --- "$patched" "$hooks"
