package verify

import (
	"context"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"slices"

	"lead/internal/check"
	"lead/internal/config"
	"lead/internal/problem"
	"lead/internal/site"
	"lead/internal/spec"
)

// Preflight is what the base shows before any agent starts.
type Preflight struct {
	// KnownFailures are the tests that fail there, apart from those that the work is to mend.
	KnownFailures []string
}

// Preflight makes sure that the checks can run at all. A failed setup, or a
// missing tool that the work will not provide, is an error.
func (v *Verifier) Preflight(ctx context.Context, req Request) (Preflight, error) {
	return v.begin(req).preflight(ctx)
}

func (v *verification) preflight(ctx context.Context) (Preflight, error) {
	defer v.close()
	if err := v.enter(ctx, v.Commit); err != nil {
		return Preflight{}, err
	}
	criteria := only(v.Criteria, func(c spec.Criterion) bool { return !c.Manual })
	for _, c := range criteria {
		for _, script := range c.Scripts {
			if err := v.requireTools(ctx, c.ID, script); err != nil {
				return Preflight{}, err
			}
		}
	}
	var found Preflight
	for _, c := range criteria {
		if v.Commit != v.Origin || !slices.ContainsFunc(commandsOf(c.Scripts), check.Command.RunsSuite) {
			continue
		}
		base, err := v.run(ctx, job{scripts: c.Scripts, commit: v.Commit})
		if err != nil {
			return Preflight{}, err
		}
		for _, s := range only(base.steps, step.WantsGreen) {
			for _, test := range v.knownFailures(s) {
				found.KnownFailures = append(found.KnownFailures, test.ID())
			}
		}
	}
	slices.Sort(found.KnownFailures)
	found.KnownFailures = slices.Compact(found.KnownFailures)
	return found, nil
}

func (v *verification) requireTools(ctx context.Context, criterion string, script check.Script) error {
	// A script that looks for a tool, installs one or loads functions may call more than is installed.
	if regexp.MustCompile(`\b(command -v|which|type|hash|install|npx|source|eval|127)\b|\bPATH=|(^|[\n;&] *)\. `).MatchString(script.Source) {
		return nil
	}
	for _, program := range script.Programs() {
		if _, err := exec.LookPath(program); err == nil || v.ownProgram(program).start != "" || v.mayProvide(program) {
			continue
		}
		// The project's own dependencies are on PATH only in its checkout.
		exit, err := v.site.Run(ctx, site.Command{Args: []string{"bash", "-c", `command -v "$0"`, program}, ReadsOnly: true})
		if err != nil {
			return err
		}
		if exit != 0 {
			return problem.Failure("%s needs %s, which is not installed; no agent was started", criterion, program).
				Fix("install %s, or have `setup` in %s do so, then run the same command again", program, config.FileName)
		}
	}
	return nil
}

// mayProvide reports whether the plan will add a program, or a manifest that may install it.
func (v *verification) mayProvide(program string) bool {
	if v.Spec == nil || check.IsToolchain(program) {
		return false
	}
	return v.Spec.Mentions(program) || slices.ContainsFunc(v.Spec.Work(), func(m spec.Milestone) bool {
		return slices.ContainsFunc(m.Files, func(file string) bool {
			_, err := os.Stat(filepath.Join(v.site.Dir, file))
			return err != nil && slices.Contains([]string{"package.json", "pyproject.toml", "requirements.txt", "Cargo.toml", "go.mod"}, path.Base(file))
		})
	})
}
