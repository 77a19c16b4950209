
has 'sync apply' "$1" || exit 0
source "$root/one-cluster.sh"
use_context "${HELM_KUBECONTEXT:-}"
make_work_dir

# The first step's hook runs before any change, and checks every step unless some are left out.
chosen=${!folders[*]} checked=$2
[[ $2 != 0 || $caller == *' -l'* || $caller == *' --selector'* ]] || checked=$chosen
check_secrets "$checked" || die 2 "secret values are missing"
