package verify

import (
	"context"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"

	"lead/internal/check"
	"lead/internal/config"
	"lead/internal/problem"
	"lead/internal/site"
	"lead/internal/spec"
	"lead/internal/text"
	"lead/internal/worktree"
)

// SetUp makes sure that a commit can be checked out and its dependencies installed.
func (v *Verifier) SetUp(ctx context.Context, commit string) error {
	first := v.begin(AtStart(nil, commit, nil))
	defer first.close()
	return first.enter(worktree.Urgently(ctx), commit)
}

// Preflight makes sure that the checks have their tools, or that the work will provide them.
func (v *Verifier) Preflight(ctx context.Context, req Request) error {
	missing, err := v.MissingTools(worktree.Urgently(ctx), req)
	if err == nil && len(missing) > 0 {
		return missing[0].Err()
	}
	return err
}

// MissingTool is a program that a criterion starts, and that neither the machine, the project nor the plan provides.
type MissingTool struct {
	Criterion spec.Criterion
	Program   string
}

// Err is the reason for not starting an agent.
func (m MissingTool) Err() error {
	return problem.Failure("%s needs %s, which is not installed; no agent was started for it", m.Criterion.ID, m.Program).
		Fix("install %s, or have `setup` in %s do so, then run the same command again", m.Program, config.FileName)
}

// MissingTools names each missing program once. It takes no worktree if all are on PATH.
func (v *Verifier) MissingTools(ctx context.Context, req Request) ([]MissingTool, error) {
	look := v.begin(req)
	defer look.close()
	return look.missingTools(ctx)
}

// A script that looks for a tool, installs one or loads functions may call more than is installed.
var findsItsTools = text.Pattern(`\b(command -v|which|type|hash|install|npx|source|eval|127)\b|\bPATH=|(^|[\n;&] *)\. `)

func (v *verification) missingTools(ctx context.Context) (missing []MissingTool, err error) {
	looked := map[string]bool{}
	for _, c := range only(v.Criteria, func(c spec.Criterion) bool { return !c.Manual }) {
		for _, script := range only(c.Scripts, func(s check.Script) bool { return !findsItsTools().MatchString(s.Source) }) {
			for _, program := range script.Programs() {
				if looked[program] {
					continue
				}
				looked[program] = true
				if found, err := v.provides(ctx, program); err != nil {
					return nil, err
				} else if !found {
					missing = append(missing, MissingTool{c, program})
				}
			}
		}
	}
	return missing, nil
}

func (v *verification) provides(ctx context.Context, program string) (bool, error) {
	if _, err := exec.LookPath(program); err == nil {
		return true, nil
	}
	if err := v.enter(ctx, v.Commit); err != nil {
		return false, err
	}
	if v.ownProgram(program).start != "" || v.mayProvide(program) {
		return true, nil
	}
	// The project's own dependencies are on PATH only in its checkout.
	exit, err := v.site.Run(ctx, site.Command{Args: []string{"bash", "-c", `command -v "$0"`, program}, ReadsOnly: true})
	return exit == 0, err
}

// KnownFailures returns the tests that the request's suites were seen to fail on its commit,
// apart from those that the work is to mend, and whether all suites have run. It runs nothing.
func (v *Verifier) KnownFailures(ctx context.Context, req Request) (tests []string, complete bool) {
	base := v.begin(req)
	base.warming = true
	criteria := req.Criteria
	if suite, ok, _ := base.suite(ctx); ok {
		criteria = append(slices.Clip(criteria), suite)
	}
	complete = true
	for _, c := range criteria {
		for _, part := range (job{scripts: c.Scripts, commit: req.Commit}).parts() {
			if !slices.ContainsFunc(commandsOf(part.scripts), check.Command.RunsSuite) {
				continue
			}
			r := base.recall(ctx, part)
			if r == nil {
				complete = false
				continue
			}
			for _, s := range only(r.steps, step.WantsGreen) {
				tests = append(tests, ids(base.knownFailures(s))...)
			}
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(tests))), complete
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
