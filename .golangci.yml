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
      # What sync.OnceValue makes, directly or through a lazy… helper, is a constant.
      - linters: [gochecknoglobals]
        source: sync\.OnceValues?\(|= lazy\w*\(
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

    # Imports point down this list. Each rule names a layer, the packages below
    # it, and why they must not import it. Tests may reach up to build a fixture.
    depguard:
      rules:
        cli:
          files: ["!$test", "**/internal/{tui,web,mcp,demo,board,stage,audit,run,recon,crew,project,verify,role,agent,record,store,site,workspace,sandbox,config,event,spec,check,text,problem}/**"]
          deny:
            - {pkg: lead/internal/cli, desc: "the command line only parses and prints"}
        surfaces:
          files: ["!$test", "**/internal/{board,stage,audit,run,recon,crew,project,verify,role,agent,record,store,site,workspace,sandbox,config,event,spec,check,text,problem}/**"]
          deny:
            - {pkg: lead/internal/tui, desc: "surfaces call the two roles, never the reverse"}
            - {pkg: lead/internal/web, desc: "surfaces call the two roles, never the reverse"}
            - {pkg: lead/internal/mcp, desc: "surfaces call the two roles, never the reverse"}
            - {pkg: lead/internal/demo, desc: "surfaces call the two roles, never the reverse"}
        board:
          files: ["!$test", "**/internal/{stage,audit,run,recon,crew,project,verify,role,agent,record,store,site,workspace,sandbox,config,event,spec,check,text,problem}/**"]
          deny:
            - {pkg: lead/internal/board, desc: "a run must work without a board"}
        stage:
          files: ["!$test", "**/internal/{audit,run,recon,crew,project,verify,role,agent,record,store,site,workspace,sandbox,config,event,spec,check,text,problem}/**"]
          deny:
            - {pkg: lead/internal/stage, desc: "planning and syncing are built on the run"}
        audit:
          files: ["!$test", "**/internal/{run,recon,crew,project,verify,role,agent,record,store,site,workspace,sandbox,config,event,spec,check,text,problem}/**"]
          deny:
            - {pkg: lead/internal/audit, desc: "an audit stands outside the run that it examines"}
        run:
          files: ["!$test", "**/internal/{recon,crew,project,verify,role,agent,record,store,site,workspace,sandbox,config,event,spec,check,text,problem}/**"]
          deny:
            - {pkg: lead/internal/run, desc: "only the run schedules, retries and folds"}
        recon:
          files: ["!$test", "**/internal/{crew,project,verify,role,agent,record,store,site,workspace,sandbox,config,event,spec,check,text,problem}/**"]
          deny:
            - {pkg: lead/internal/recon, desc: "recon is one use of the crew"}
        crew:
          files: ["!$test", "**/internal/{project,verify,role,agent,record,store,site,workspace,sandbox,config,event,spec,check,text,problem}/**"]
          deny:
            - {pkg: lead/internal/crew, desc: "what decides a verdict must not be able to call an agent"}
        project:
          files: ["!$test", "**/internal/{verify,role,agent,record,store,site,workspace,sandbox,config,event,spec,check,text,problem}/**"]
          deny:
            - {pkg: lead/internal/project, desc: "project wires the parts together, and no part knows the whole"}
        verify:
          files: ["!$test", "**/internal/{role,agent,record,store,site,workspace,sandbox,config,event,spec,check,text,problem}/**"]
          deny:
            - {pkg: lead/internal/verify, desc: "agents and the record cannot reach the verifier"}
        role:
          files: ["!$test", "**/internal/{agent,record,store,site,workspace,sandbox,config,event,spec,check,text,problem}/**"]
          deny:
            - {pkg: lead/internal/role, desc: "an adapter serves every role alike"}
        agent:
          files: ["!$test", "**/internal/{record,store,site,workspace,sandbox,config,event,spec,check,text,problem}/**"]
          deny:
            - {pkg: lead/internal/agent, desc: "the record holds results, whichever program made them"}
        record:
          files: ["!$test", "**/internal/{store,site,workspace,sandbox,config,event,spec,check,text,problem}/**"]
          deny:
            - {pkg: lead/internal/record, desc: "the database and git know nothing of evidence files"}
        store:
          files: ["!$test", "**/internal/{site,workspace,sandbox,config,event,spec,check,text,problem}/**"]
          deny:
            - {pkg: lead/internal/store, desc: "worktrees and processes need no database"}
        site:
          files: ["!$test", "**/internal/{workspace,sandbox,config,event,spec,check,text,problem}/**"]
          deny:
            - {pkg: lead/internal/site, desc: "git plumbing does not prepare or run anything"}
        workspace:
          files: ["!$test", "**/internal/{sandbox,config,event,spec,check,text,problem}/**"]
          deny:
            - {pkg: lead/internal/workspace, desc: "the sandbox runs a process and knows no git"}
        sandbox:
          files: ["!$test", "**/internal/{config,event,spec,check,text,problem}/**"]
          deny:
            - {pkg: lead/internal/sandbox, desc: "reading settings, SPECs and checks starts no process"}
        config:
          files: ["!$test", "**/internal/{event,spec,check,text,problem}/**"]
          deny:
            - {pkg: lead/internal/config, desc: "events and SPECs mean the same under any settings"}
        event:
          files: ["!$test", "**/internal/{spec,check,text,problem}/**"]
          deny:
            - {pkg: lead/internal/event, desc: "a SPEC is read the same whatever has happened"}
        spec:
          files: ["!$test", "**/internal/{check,text,problem}/**"]
          deny:
            - {pkg: lead/internal/spec, desc: "a check is judged without its SPEC"}
        check:
          files: ["!$test", "**/internal/{text,problem}/**"]
          deny:
            - {pkg: lead/internal/check, desc: "text and problem depend on nothing of ours"}
