version: "2"

run:
  tests: true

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
    - gocheckcompilerdirectives
    - gochecknoglobals
    - gochecknoinits
    - gocognit
    - intrange
    - misspell
    - nolintlint
    - revive
    - rowserrcheck
    - unconvert
    - usestdlibvars
    - wastedassign

  exclusions:
    presets: [std-error-handling]
    rules:
      # What is made once, on first use, is a constant.
      - linters: [gochecknoglobals]
        source: sync\.OnceValues?\(|= (text\.Pattern|lazy\w*)\(
      - linters: [errcheck]
        path: _test\.go$
        source: ^\s*defer\s
      - linters: [gochecknoglobals, gocognit, forbidigo]
        path: _test\.go$|^internal/testkit/
      - linters: [forbidigo]
        path: ^internal/sandbox/

  settings:
    forbidigo:
      analyze-types: true
      forbid:
        # Other packages may still look a program up, and read an ExitError.
        - pattern: ^(exec\.Command(Context)?|os\.StartProcess|syscall\.(Fork)?Exec)$
          msg: start every process through internal/sandbox, so that none outlives the lead
    gocognit:
      min-complexity: 30
    nolintlint:
      require-explanation: true
      require-specific: true
    revive:
      rules:
        - name: context-as-argument
          arguments: [{allowTypesBefore: "*testing.T,testing.TB"}]
        - name: early-return
        - name: error-naming
        - name: error-return
        - name: file-length-limit
          arguments: [{max: 500}]
        - name: indent-error-flow
        - name: receiver-naming
        - name: superfluous-else
        - name: unreachable-code
        - name: var-naming
          arguments: [[], [], [{skipPackageNameChecks: true}]]

    # The layers of CONTRIBUTING.md, from the top. Each rule keeps its layer from
    # all files but its own and those above it, so a package that no rule names
    # is at the bottom. Tests may reach up to build a fixture.
    depguard:
      rules:
        test-support:
          files: [&tests "!$test", &programs "!**/cmd/lead*/*.go", &support "!**/internal/{fakemodel,testkit}/**"]
          deny: [{pkg: lead/internal/fakemodel, desc: only tests and the benchmark use it}, {pkg: lead/internal/testkit, desc: only tests use it}]
        cli:
          files: [*tests, *programs, *support, &cli "!**/internal/cli/**"]
          deny: [{pkg: lead/internal/cli, desc: "the command line only parses and prints"}]
        surfaces:
          files: [*tests, *programs, *support, *cli, &surfaces "!**/internal/{tui,web,mcp,demo,doctor}/**"]
          deny:
            - {pkg: lead/internal/tui, desc: &why "a surface calls the run and the board, never the reverse"}
            - {pkg: lead/internal/web, desc: *why}
            - {pkg: lead/internal/mcp, desc: *why}
            - {pkg: lead/internal/demo, desc: *why}
            - {pkg: lead/internal/doctor, desc: *why}
        board:
          files: [*tests, *programs, *support, *cli, *surfaces, &board "!**/internal/board/**"]
          deny: [{pkg: lead/internal/board, desc: "a run must work without a board"}]
        stages:
          files: [*tests, *programs, *support, *cli, *surfaces, *board, &stages "!**/internal/{stage,land,audit,github}/**"]
          deny:
            - {pkg: lead/internal/stage, desc: &why "what comes before and after a run is built on it"}
            - {pkg: lead/internal/land, desc: *why}
            - {pkg: lead/internal/audit, desc: *why}
            - {pkg: lead/internal/github, desc: *why}
        run:
          files: [*tests, *programs, *support, *cli, *surfaces, *board, *stages, &run "!**/internal/run/**"]
          deny: [{pkg: lead/internal/run, desc: "only the run schedules, retries and folds"}]
        state:
          files: ["**/internal/run/state/**", *tests]
          deny:
            - {pkg: lead/internal/run$, desc: &why "a run's state follows from its events, and has no side effects"}
            - {pkg: lead/internal/review, desc: *why}
            - {pkg: lead/internal/crew, desc: *why}
            - {pkg: lead/internal/project, desc: *why}
            - {pkg: lead/internal/store, desc: *why}
            - {pkg: lead/internal/worktree, desc: *why}
            - {pkg: lead/internal/git, desc: *why}
            - {pkg: os, desc: *why}
        review:
          files: [*tests, *programs, *support, *cli, *surfaces, *board, *stages, *run, &review "!**/internal/review/**"]
          deny: [{pkg: lead/internal/review, desc: "only the run calls the peer"}]
        crew:
          files: [*tests, *programs, *support, *cli, *surfaces, *board, *stages, *run, *review, &crew "!**/internal/{recon,bind,examine,crew,project}/**"]
          deny:
            - {pkg: lead/internal/recon, desc: &why "no part knows the whole, or spends the budget"}
            - {pkg: lead/internal/bind, desc: *why}
            - {pkg: lead/internal/examine, desc: *why}
            - {pkg: lead/internal/crew, desc: *why}
            - {pkg: lead/internal/project, desc: *why}
        agents:
          files: [*tests, *programs, *support, *cli, *surfaces, *board, *stages, *run, *review, *crew, &agents "!**/internal/{role,agent}/**"]
          deny:
            - {pkg: lead/internal/role, desc: &why "what decides a verdict must not be able to call an agent"}
            - {pkg: lead/internal/agent, desc: *why}
        verdict:
          files: [*tests, *programs, *support, *cli, *surfaces, *board, *stages, *run, *review, *crew, *agents, &verdict "!**/internal/verdict/**"]
          deny: [{pkg: lead/internal/verdict, desc: "what measures gives facts, and makes no verdict"}]
        evidence:
          files: [*tests, *programs, *support, *cli, *surfaces, *board, *stages, *run, *review, *crew, *agents, *verdict, &evidence "!**/internal/{verify,record,store}/**"]
          deny:
            - {pkg: lead/internal/verify, desc: &why "worktrees and processes know nothing of verdicts"}
            - {pkg: lead/internal/record, desc: *why}
            - {pkg: lead/internal/store, desc: *why}
        machine:
          files: [*tests, *programs, *support, *cli, *surfaces, *board, *stages, *run, *review, *crew, *agents, *verdict, *evidence, &machine "!**/internal/{site,worktree,git,sandbox}/**"]
          deny:
            - {pkg: lead/internal/site, desc: &why "reading settings, SPECs and checks starts no process"}
            - {pkg: lead/internal/worktree, desc: *why}
            - {pkg: lead/internal/git, desc: *why}
            - {pkg: lead/internal/sandbox, desc: *why}
        model:
          files: [*tests, *programs, *support, *cli, *surfaces, *board, *stages, *run, *review, *crew, *agents, *verdict, *evidence, *machine, &model "!**/internal/{config,event,spec,check}/**"]
          deny:
            - {pkg: lead/internal/config, desc: &why "text, problem and wait depend on nothing of ours"}
            - {pkg: lead/internal/event, desc: *why}
            - {pkg: lead/internal/spec, desc: *why}
            - {pkg: lead/internal/check, desc: *why}
