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
    - gocognit
    - gocritic
    - intrange
    - lll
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
        linters: [forbidigo, funlen, gocognit, unparam]
      - path: ^(cmd|pkg/cli|pkg/internal/testkit)/
        linters: [forbidigo]
      - path: ^pkg/internal/(store|live)/
        linters: [forbidigo]
        text: use the disk

  settings:
    lll:
      line-length: 120
      tab-width: 4
    funlen:
      lines: -1
      statements: 35
    gocognit:
      min-complexity: 20
    gocritic:
      enabled-checks: [ruleguard]
      settings:
        ruleguard:
          failOn: all
          rules: ${base-path}/pkg/internal/testkit/lintrules/rules.go
    forbidigo:
      forbid:
        - pattern: ^(fmt\.Print.*|print|println|os\.(Stdout|Stderr|Exit|Getenv|LookupEnv|Environ))$
          msg: only pkg/cli prints, exits or reads the environment
        - pattern: ^os\.(Open.*|Create.*|Read.*|Write.*|Stat|Lstat|Mkdir.*|Remove.*|Rename|DirFS)$
          msg: only store and live use the disk
    nolintlint:
      require-explanation: true
      require-specific: true

    # The rules go by folder, so a new package needs none. docs/reference/architecture.md has the table.
    depguard:
      rules:
        diag:
          list-mode: lax
          files: ["**/pkg/diag/**", "!$test"]
          deny: &project
            - pkg: github.com/aicr/aicr
              desc: this group may not import that one
          allow: [github.com/aicr/aicr/pkg/internal/base/secret]
        base:
          list-mode: lax
          files: ["**/pkg/internal/base/**", "!$test"]
          deny: *project
          allow:
            - &diag github.com/aicr/aicr/pkg/diag
            - &base github.com/aicr/aicr/pkg/internal/base/
        model:
          list-mode: lax
          files: ["**/pkg/internal/model/**", "!$test"]
          deny: *project
          allow: [*diag, *base, &model github.com/aicr/aicr/pkg/internal/model/]
        compile:
          list-mode: lax
          files: ["**/pkg/internal/compile/**", "!$test"]
          deny: *project
          allow:
            - *diag
            - *base
            - *model
            - &compile github.com/aicr/aicr/pkg/internal/compile/
            - github.com/aicr/aicr/recipes
        deployer:
          list-mode: lax
          files: ["**/pkg/internal/deployer/**", "!$test"]
          deny: *project
          allow: [*diag, *base, *model, github.com/aicr/aicr/pkg/internal/deployer]
        store:
          list-mode: lax
          files: ["**/pkg/internal/store/**", "!$test"]
          deny: *project
          allow: [*diag, *base, *model, github.com/aicr/aicr/pkg/internal/store/]
        live:
          list-mode: lax
          files: ["**/pkg/internal/live/**", "!$test"]
          deny: *project
          allow: [*diag, *base, *model, github.com/aicr/aicr/pkg/internal/live/]
        inspect:
          list-mode: lax
          files: ["**/pkg/internal/inspect/**", "!$test"]
          deny: *project
          allow: [*diag, *base, *model, *compile, github.com/aicr/aicr/pkg/internal/inspect/]
        public:
          list-mode: lax
          files: ["**/pkg/recipe/**", "**/pkg/bundle/**", "**/pkg/fleet/**", "!$test"]
          deny:
            - pkg: github.com/aicr/aicr/pkg/cli
              desc: the command line uses the public packages, not the other way round
            - pkg: github.com/aicr/aicr/pkg/internal/testkit
              desc: testkit is for tests
        cli:
          list-mode: lax
          files: ["**/pkg/cli/**", "**/cmd/**", "!$test"]
          deny:
            - pkg: github.com/aicr/aicr/pkg/internal
              desc: the command line imports only the public packages and settings
          allow: [github.com/aicr/aicr/pkg/internal/model/settings]
        helm:
          list-mode: lax
          files: [$all, "!**/pkg/internal/base/helm/**", "!$test"]
          deny:
            - pkg: helm.sh/helm
              desc: only base/helm imports Helm
        kustomize:
          list-mode: lax
          files: [$all, "!**/pkg/internal/base/kustomize/**", "!$test"]
          deny:
            - pkg: sigs.k8s.io/kustomize
              desc: only base/kustomize imports Kustomize
