version: "2"

formatters:
  enable: [gofmt]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0

linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - durationcheck
    - errorlint
    - forbidigo
    - funlen
    - gochecknoinits
    - gocritic
    - intrange
    - nilerr
    - nolintlint
    - reassign
    - unconvert
    - unparam
    - usestdlibvars
    - wastedassign

  exclusions:
    presets: [std-error-handling]
    rules:
      - path: _test\.go$
        linters: [forbidigo, funlen, unparam]
      - path: ^(cmd|pkg/cli|pkg/internal/(bench|testcharts|testcluster))/
        linters: [forbidigo]

  settings:
    forbidigo:
      forbid:
        - pattern: ^(fmt\.Print.*|print|println|os\.(Stdout|Stderr|Exit|Getenv|LookupEnv|Environ))$
          msg: only pkg/cli prints, exits or reads the environment
    funlen:
      lines: 70
      statements: -1
    nolintlint:
      require-explanation: true
      require-specific: true
    depguard:
      rules:
        helm:
          list-mode: lax
          files: [$all, "!**/pkg/internal/chart/*.go", "!$test"]
          deny:
            - pkg: helm.sh/helm
              desc: only pkg/internal/chart imports Helm
        kustomize:
          list-mode: lax
          files: [$all, "!**/pkg/internal/kustomize/*.go", "!$test"]
          deny:
            - pkg: sigs.k8s.io/kustomize
              desc: only pkg/internal/kustomize imports Kustomize
        # Each tier may import what the tier before it may, and that tier too.
        tier-0:
          list-mode: lax
          files: ["**/pkg/diag/*.go", "!$test"]
          deny: &project
            - pkg: github.com/aicr/aicr
              desc: imports go to lower tiers only
        tier-1:
          list-mode: lax
          files: ["**/pkg/internal/fileset/*.go", "**/pkg/internal/values/*.go", "**/pkg/internal/script/*.go", "**/pkg/internal/memo/*.go", "**/recipes/*.go", "!$test"]
          deny: *project
          allow: [
            &diag github.com/aicr/aicr/pkg/diag,
          ]
        tier-1b:
          list-mode: lax
          files: ["**/pkg/internal/kube/*.go", "!$test"]
          deny: *project
          allow: [
            *diag,
            &fileset github.com/aicr/aicr/pkg/internal/fileset,
            &values github.com/aicr/aicr/pkg/internal/values,
            &script github.com/aicr/aicr/pkg/internal/script,
            &memo github.com/aicr/aicr/pkg/internal/memo,
            &recipes github.com/aicr/aicr/recipes,
          ]
        tier-2:
          list-mode: lax
          files: ["**/pkg/internal/catalog/*.go", "**/pkg/internal/chart/*.go", "**/pkg/internal/kustomize/*.go", "**/pkg/internal/manifest/*.go", "**/pkg/internal/admit/*.go", "!$test"]
          deny: *project
          allow: [
            *diag, *fileset, *values, *script, *memo, *recipes,
            &kube github.com/aicr/aicr/pkg/internal/kube,
          ]
        tier-2b:
          list-mode: lax
          files: ["**/pkg/internal/resolve/*.go", "**/pkg/internal/lock/*.go", "**/pkg/internal/config/*.go", "!$test"]
          deny: *project
          allow: [
            *diag, *fileset, *values, *script, *memo, *recipes, *kube,
            &catalog github.com/aicr/aicr/pkg/internal/catalog,
            &chart github.com/aicr/aicr/pkg/internal/chart,
            &kustomize github.com/aicr/aicr/pkg/internal/kustomize,
            &admit github.com/aicr/aicr/pkg/internal/admit,
            &manifest github.com/aicr/aicr/pkg/internal/manifest,
          ]
        tier-3:
          list-mode: lax
          files: ["**/pkg/recipe/*.go", "**/pkg/internal/plan/*.go", "!$test"]
          deny: *project
          allow: [
            *diag, *fileset, *values, *script, *memo, *recipes, *kube, *catalog, *chart, *kustomize, *admit, *manifest,
            &config github.com/aicr/aicr/pkg/internal/config,
            &lock github.com/aicr/aicr/pkg/internal/lock,
            &resolve github.com/aicr/aicr/pkg/internal/resolve,
          ]
        tier-4:
          list-mode: lax
          files: ["**/pkg/internal/render/*.go", "**/pkg/internal/lint/*.go", "**/pkg/internal/schema/*.go", "!$test"]
          deny: *project
          allow: [
            *diag, *fileset, *values, *script, *memo, *recipes, *kube, *catalog, *chart, *kustomize, *admit, *manifest, *config, *lock, *resolve,
            &recipe github.com/aicr/aicr/pkg/recipe,
            &plan github.com/aicr/aicr/pkg/internal/plan,
          ]
        tier-5:
          list-mode: lax
          files: ["**/pkg/internal/target/*.go", "!$test"]
          deny: *project
          allow: [
            *diag, *fileset, *values, *script, *memo, *recipes, *kube, *catalog, *chart, *kustomize, *admit, *manifest, *config, *lock, *resolve, *recipe, *plan,
            &schema github.com/aicr/aicr/pkg/internal/schema,
            &lint github.com/aicr/aicr/pkg/internal/lint,
            &render github.com/aicr/aicr/pkg/internal/render,
          ]
        tier-6:
          list-mode: lax
          files: ["**/pkg/internal/target/*/*.go", "**/pkg/internal/check/*.go", "**/pkg/internal/starter/*.go", "**/pkg/internal/diff/*.go", "**/pkg/internal/explain/*.go", "**/pkg/internal/cluster/*.go", "**/pkg/internal/remote/*.go", "**/pkg/internal/images/*.go", "!$test"]
          deny: *project
          allow: [
            *diag, *fileset, *values, *script, *memo, *recipes, *kube, *catalog, *chart, *kustomize, *admit, *manifest, *config, *lock, *resolve, *recipe, *plan, *schema, *lint, *render,
            &target github.com/aicr/aicr/pkg/internal/target$,
          ]
        tier-7:
          list-mode: lax
          files: ["**/pkg/bundle/*.go", "!$test"]
          deny: *project
          allow: [
            *diag, *fileset, *values, *script, *memo, *recipes, *kube, *catalog, *chart, *kustomize, *admit, *manifest, *config, *lock, *resolve, *recipe, *plan, *schema, *lint, *render, *target,
            &targets github.com/aicr/aicr/pkg/internal/target/,
            &explain github.com/aicr/aicr/pkg/internal/explain,
            &diff github.com/aicr/aicr/pkg/internal/diff,
            &starter github.com/aicr/aicr/pkg/internal/starter,
            &check github.com/aicr/aicr/pkg/internal/check,
            &cluster github.com/aicr/aicr/pkg/internal/cluster,
            &remote github.com/aicr/aicr/pkg/internal/remote,
            &images github.com/aicr/aicr/pkg/internal/images,
          ]
        tier-8:
          list-mode: lax
          files: ["**/pkg/fleet/*.go", "!$test"]
          deny: *project
          allow: [
            *diag, *fileset, *values, *script, *memo, *recipes, *kube, *catalog, *chart, *kustomize, *admit, *manifest, *config, *lock, *resolve, *recipe, *plan, *schema, *lint, *render, *target, *targets, *explain, *diff, *starter, *check, *cluster, *remote, *images,
            &bundle github.com/aicr/aicr/pkg/bundle,
          ]
        tier-9:
          list-mode: lax
          files: ["**/pkg/cli/*.go", "!$test"]
          deny: *project
          allow: [
            *diag, *fileset, *values, *script, *memo, *recipes, *kube, *catalog, *chart, *kustomize, *admit, *manifest, *config, *lock, *resolve, *recipe, *plan, *schema, *lint, *render, *target, *targets, *explain, *diff, *starter, *check, *cluster, *remote, *images, *bundle,
            &fleet github.com/aicr/aicr/pkg/fleet,
          ]
        main:
          list-mode: lax
          files: ["**/cmd/aicr/*.go", "!$test"]
          deny: *project
          allow: [
            &cli github.com/aicr/aicr/pkg/cli,
          ]
