version: "2"

linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - durationcheck
    - errorlint
    - gocritic
    - misspell
    - nolintlint
    - revive
    - unconvert
    - usestdlibvars
    - wastedassign
  exclusions:
    presets: [std-error-handling]
    rules:
      # A type there is named after its kind, whatever its package is called.
      - {path: "(^|/)api/", linters: [revive], text: stutters}
  settings:
    misspell:
      ignore-rules: [hdinsight]
    nolintlint:
      require-explanation: true
      require-specific: true
    # The layers of docs/architecture.md: imports point only down or sideways.
    depguard:
      rules:
        everywhere:
          deny:
            - {pkg: github.com/crossplane, desc: Monoplane is an independent implementation}
        kubernetes:
          files: ["!**/internal/server/**"]
          deny:
            - {pkg: k8s.io/kubernetes, desc: only internal/server embeds Kubernetes}
        api:
          files: ["**/api/**"]
          deny:
            - {pkg: github.com/monoplane/monoplane/internal, desc: api is public and stands alone}
        below-wiring:
          files: ["**/internal/**", "!$test", "!**/internal/{cli,up,cluster,shutdown,offline,plane,server}/**"]
          deny:
            - {pkg: github.com/monoplane/monoplane/internal/cli, desc: the wiring is the top layer}
            - {pkg: github.com/monoplane/monoplane/internal/up, desc: the wiring is the top layer}
            - {pkg: github.com/monoplane/monoplane/internal/cluster, desc: the wiring is the top layer}
            - {pkg: github.com/monoplane/monoplane/internal/plane, desc: the wiring is the top layer}
            - {pkg: github.com/monoplane/monoplane/internal/server, desc: the wiring is the top layer}
        below-controllers:
          files: ["**/internal/**", "!$test", "!**/internal/{cli,up,cluster,shutdown,offline,plane,server,controller,admission}/**"]
          deny:
            - {pkg: github.com/monoplane/monoplane/internal/controller, desc: controllers call down and are not called}
            - {pkg: github.com/monoplane/monoplane/internal/admission, desc: admission calls down and is not called}
        pure:
          files: ["**/internal/{cause,compose,editorschema,external,function,manifest,progress,solve,tfstate,xrd}/**"]
          deny:
            - {pkg: k8s.io/client-go, desc: the lowest layer has no Kubernetes client}
            - {pkg: sigs.k8s.io/controller-runtime, desc: the lowest layer has no Kubernetes client}
            - {pkg: github.com/monoplane/monoplane/internal/kube, desc: the lowest layer has no Kubernetes client}
            - {pkg: github.com/monoplane/monoplane/internal/loop, desc: the lowest layer has no Kubernetes client}
            - {pkg: github.com/monoplane/monoplane/internal/apply, desc: the lowest layer has no Kubernetes client}
            - {pkg: github.com/monoplane/monoplane/internal/gather, desc: the lowest layer has no Kubernetes client}
            - {pkg: github.com/monoplane/monoplane/internal/managed, desc: the lowest layer has no Kubernetes client}
            - {pkg: github.com/monoplane/monoplane/internal/provider, desc: the lowest layer has no Kubernetes client}

formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [github.com/monoplane/monoplane]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
