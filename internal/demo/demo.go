// Package demo runs the real engine on a small bundled project, with a script
// in place of a model.
package demo

import (
	"context"
	_ "embed"
	"errors"
	"os"
	"path/filepath"

	"github.com/rogpeppe/go-internal/txtar"

	"lead/internal/config"
	"lead/internal/event"
	"lead/internal/problem"
	"lead/internal/project"
	"lead/internal/run"
	"lead/internal/run/state"
	"lead/internal/sandbox"
	"lead/internal/spec/load"
	"lead/internal/text"
)

//go:embed demo.txtar
var archive []byte

const specID = "SPEC-SHOP-001"

// Run carries the demo's SPEC in a new temporary folder. It returns the
// project's root, which is left for the user to look at.
func Run(ctx context.Context, watch func(event.Event)) (root string, state *state.Run, err error) {
	dir, err := os.MkdirTemp("", "lead-demo-")
	if err != nil {
		return "", nil, err
	}
	if err := txtar.Write(txtar.Parse(archive), dir); err != nil {
		return "", nil, err
	}
	root = filepath.Join(dir, "shop")
	if err := commit(ctx, root); err != nil {
		return "", nil, err
	}
	s, err := load.Spec(root, specID)
	if err != nil {
		return "", nil, err
	}
	cfg := config.Default()
	cfg.Agent.Command = "bash " + text.ShellWord(filepath.Join(dir, "agent", "agent.sh"))
	cfg.Sandbox.Read = []string{filepath.Join(dir, "agent")}
	if _, err := sandbox.Choose(ctx, ""); err != nil {
		cfg.Sandbox.Use = sandbox.None // Everything that runs here is bundled.
	}
	p, err := project.Open(ctx, s.Root, cfg)
	if err != nil {
		return "", nil, err
	}
	state, err = run.Run(ctx, p, s, run.Options{Watch: watch, Flags: "--agent-command " + text.ShellWord(cfg.Agent.Command)})
	closeErr := p.Close()
	_, cleanErr := p.Pool.Clean(context.WithoutCancel(ctx), false)
	return s.Root, state, errors.Join(err, closeErr, cleanErr)
}

// commit makes root a repository that the user's own git settings do not affect.
func commit(ctx context.Context, root string) error {
	const script = `set -e
unset $(git rev-parse --local-env-vars)
git init -q -b main
git config user.name "lead demo"
git config user.email demo@example.com
git config commit.gpgsign false
git config core.autocrlf false
git add -Af
git -c core.hooksPath=/dev/null commit -qm "Start the shop"`
	cmd := sandbox.Trusted(ctx, "bash", "-c", script)
	cmd.Dir = root
	if output, err := cmd.CombinedOutput(); err != nil {
		return problem.Failure("make the demo's repository: %w: %s", err, text.Line(string(output), 300)).
			Fix("the demo needs bash and git 2.38 or later; check with: lead doctor")
	}
	return nil
}
