version: "2"

run:
  timeout: 20m

linters:
  default: standard
  enable:
    - asciicheck
    - bidichk
    - bodyclose
    - copyloopvar
    - depguard
    - durationcheck
    - errname
    - errorlint
    - fatcontext
    - gocheckcompilerdirectives
    - gocognit
    - gocritic
    - godox
    - intrange
    - loggercheck
    - makezero
    - modernize
    - nilerr
    - nilnesserr
    - nolintlint
    - predeclared
    - reassign
    - revive
    - unconvert
    - unparam
    - usestdlibvars
    - wastedassign
  settings:
    depguard:
      rules:
        memdb:
          files: ["!**/index/*.go"]
          deny:
            - pkg: github.com/hashicorp/go-memdb
              desc: only package index knows how rows are stored
    errcheck:
      exclude-functions: [fmt.Fprint, fmt.Fprintf, fmt.Fprintln]
    gocognit:
      min-complexity: 30
    nolintlint:
      require-explanation: true
      require-specific: true
  exclusions:
    generated: strict
    presets: [std-error-handling]

formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [brood.dev/brood]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
