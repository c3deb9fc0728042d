# Build the archives without publishing them: goreleaser release --snapshot --clean
version: 2
project_name: lead

builds:
  - main: ./cmd/lead
    env: [CGO_ENABLED=0]
    # On Windows, the Linux build runs under WSL.
    goos: [linux, darwin]
    goarch: [amd64, arm64]
    flags: [-trimpath]
    ldflags: ["-s -w -X lead/internal/cli.release={{ .Version }}"]
    mod_timestamp: "{{ .CommitTimestamp }}"

archives:
  - formats: [tar.gz]
    files:
      - LICENSE
      - README*
      - CHANGELOG.md
      - CONTRIBUTING.md
      - docs
      # The unpacked archive serves as the marketplace of the Claude Code plugin.
      - .claude-plugin
      - plugins
      - src: internal/config/lead.schema.json
        strip_parent: true

checksum:
  name_template: checksums.txt
