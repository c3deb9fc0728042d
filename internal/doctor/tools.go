package doctor

import (
	"context"
	"strings"

	"lead/internal/config"
	"lead/internal/git"
	"lead/internal/verify"
)

// examineTools looks for the package managers and toolchains that the project needs.
func examineTools(ctx context.Context, root string, cfg config.Config) (findings []Finding) {
	repo, err := git.Open(ctx, root)
	if err != nil {
		return nil // The finding on the repository says so.
	}
	head, err := repo.Refs.Head(ctx)
	if err != nil {
		return nil
	}
	tools, err := verify.Tools(ctx, repo, cfg, head)
	if err != nil {
		return []Finding{finding("tools", "", err)}
	}
	var installed []string
	for _, tool := range tools {
		switch {
		case tool.Installed:
			installed = append(installed, tool.Program)
		case tool.Required:
			findings = append(findings, finding(tool.Program, "", tool.Missing()))
		default:
			findings = append(findings, Finding{Subject: tool.Program, Status: Warning, Detail: tool.Missing().Error()})
		}
	}
	if len(installed) > 0 {
		findings = append(findings, finding("tools", strings.Join(installed, ", "), nil))
	}
	return findings
}
