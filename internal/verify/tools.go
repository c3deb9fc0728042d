package verify

import (
	"context"
	"fmt"
	"os/exec"
	"slices"
	"strings"

	"lead/internal/check"
	"lead/internal/config"
	"lead/internal/git"
	"lead/internal/problem"
	"lead/internal/site"
)

// Tool is a program that a project's installs or tests start.
type Tool struct {
	Program string
	// For says what needs it.
	For       string
	Installed bool
	// Required is false if checks may well work without it.
	Required bool
}

// Missing says what is wrong if the tool is not installed.
func (t Tool) Missing() error {
	return problem.Failure("%s is not installed, and %s needs it", t.Program, t.For).
		Fix("install %s, or name other commands as `setup` and `test` in %s", t.Program, config.FileName)
}

// Tools lists what a commit needs on PATH. It runs nothing of the project's.
func Tools(ctx context.Context, repo *git.Repo, cfg config.Config, commit string) (tools []Tool, err error) {
	add := func(program, use string, required bool) {
		_, err := exec.LookPath(program)
		tool := Tool{Program: program, For: use, Installed: err == nil, Required: required}
		if at := slices.IndexFunc(tools, func(t Tool) bool { return t.Program == program }); at < 0 {
			tools = append(tools, tool)
		} else if required && !tools[at].Required {
			tools[at] = tool
		}
	}
	steps, err := site.PlannedSteps(ctx, repo, cfg.Setup, commit)
	if err != nil {
		return nil, err
	}
	for _, step := range steps {
		for _, program := range step.Programs() {
			add(program, fmt.Sprintf("installing the dependencies in %s/", step.Dir), !step.Optional && !step.Dispensable)
		}
	}
	command := string(cfg.Test)
	if command == "" {
		if command, err = testCommandAt(ctx, repo, commit); err != nil {
			return nil, err
		}
	}
	if script, unread := check.Parse(command); unread == nil && !cfg.Test.Off() {
		for _, program := range script.Programs() {
			// An install may provide any other program of the user's own line.
			if cfg.Test == "" || check.IsToolchain(program) {
				add(program, "`"+strings.ReplaceAll(command, "\n", "; ")+"`", cfg.Setup == "")
			}
		}
	}
	return tools, nil
}

// Ready makes sure that a commit's tools are there and its dependencies can be
// installed. No agent could mend either.
func (v *Verifier) Ready(ctx context.Context, commit string) error {
	tools, err := Tools(ctx, v.repo, v.cfg, commit)
	if err != nil {
		return err
	}
	for _, tool := range tools {
		if tool.Required && !tool.Installed {
			return tool.Missing()
		}
	}
	return v.SetUp(ctx, commit)
}
