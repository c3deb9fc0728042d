package cli

import (
	"os"

	"github.com/spf13/cobra"

	"lead/internal/project"
	"lead/internal/run"
	"lead/internal/spec"
	"lead/internal/spec/load"
	"lead/internal/worktree"
)

// workingDir returns the folder in which a command looks for its project. In
// the worktree of lead takeover that is the user's checkout, which has the run;
// only verify is about the files at hand.
func workingDir(cmd *cobra.Command) (string, error) {
	cwd, err := os.Getwd()
	if err != nil || cmd.Name() == "verify" {
		return cwd, err
	}
	return worktree.UserDir(cwd), nil
}

// openProject opens the project that the working directory is in.
func (a *app) openProject(cmd *cobra.Command) (*project.Project, error) {
	cwd, err := workingDir(cmd)
	if err != nil {
		return nil, err
	}
	return a.openRoot(cmd, load.Root(cwd))
}

// openSpec reads the SPEC that arg names, and opens its project.
func (a *app) openSpec(cmd *cobra.Command, arg string) (*project.Project, *spec.Spec, error) {
	cwd, err := workingDir(cmd)
	if err != nil {
		return nil, nil, err
	}
	s, err := run.Find(cmd.Context(), cwd, arg)
	if err != nil {
		return nil, nil, err
	}
	p, err := a.openRoot(cmd, s.Root)
	return p, s, err
}

// openOptionalSpec opens the project, and returns the id of the SPEC if args name one.
func (a *app) openOptionalSpec(cmd *cobra.Command, args []string) (*project.Project, string, error) {
	if len(args) == 0 {
		p, err := a.openProject(cmd)
		return p, "", err
	}
	p, s, err := a.openSpec(cmd, args[0])
	if err != nil {
		return nil, "", err
	}
	return p, s.ID, nil
}

// openRoot opens a project, which Main closes.
func (a *app) openRoot(cmd *cobra.Command, root string) (*project.Project, error) {
	cfg, err := settings(cmd, root)
	if err != nil {
		return nil, err
	}
	p, err := project.Open(cmd.Context(), root, cfg)
	if err == nil {
		a.projects = append(a.projects, p)
	}
	return p, err
}

// specCommand completes a command whose first argument is a SPEC.
func (a *app) specCommand(cmd *cobra.Command, do func(*cobra.Command, *project.Project, *spec.Spec, []string) error) *cobra.Command {
	if cmd.Args == nil {
		cmd.Args = usage(1, 1)
	}
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		p, s, err := a.openSpec(cmd, args[0])
		if err != nil {
			return err
		}
		return do(cmd, p, s, args[1:])
	}
	a.jsonFlag(cmd)
	return cmd
}
