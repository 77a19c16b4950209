case ${DRY_RUN_FLAG:-} in '' | --dry-run=none | --dry-run=false) dry='' ;; *) dry=yes ;; esac
[[ -z $dry || "$DRY_RUN_FLAG " =~ ^--dry-run(=client|=server|=true)?\  ]] || { echo "DRY_RUN_FLAG must start with --dry-run, --dry-run=client or --dry-run=server" >&2; exit 2; }
