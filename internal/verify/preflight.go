package verify

import (
	"context"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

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
	q := v.inquire(req)
	defer q.close()
	if err := q.enter(ctx, q.Base); err != nil {
		return Preflight{}, err
	}
	criteria := only(req.Criteria, func(c spec.Criterion) bool { return !c.Manual })
	for _, c := range criteria {
		for _, script := range c.Scripts {
			if err := q.requireTools(ctx, c.ID, script); err != nil {
				return Preflight{}, err
			}
		}
	}
	var found Preflight
	for _, c := range criteria {
		if q.Base != q.Origin || !slices.ContainsFunc(commandsOf(c.Scripts), command.runsSuite) {
			continue
		}
		base, err := q.run(ctx, job{scripts: c.Scripts, commit: q.Base})
		if err != nil {
			return Preflight{}, err
		}
		for _, s := range only(base.steps, step.wantsGreen) {
			for _, test := range q.knownFailures(s) {
				found.KnownFailures = append(found.KnownFailures, test.ID())
			}
		}
	}
	slices.Sort(found.KnownFailures)
	found.KnownFailures = slices.Compact(found.KnownFailures)
	return found, nil
}

// runsSuite reports whether the statement seems to run tests that it does not pick by name.
func (c command) runsSuite() bool {
	return c.purpose == runs && !c.demand.Picks() && (c.demand.Runner != "" || slices.ContainsFunc(c.calls, func(call []string) bool {
		return slices.ContainsFunc(append(tasksOf(call), path.Base(call[0])), func(word string) bool {
			return word != "test" && strings.Contains(word, "test") || among(drivers, call[0]) && among(" test check ci ", word)
		})
	}))
}

func (q *inquiry) requireTools(ctx context.Context, criterion string, script check.Script) error {
	// A script that looks for a tool, installs one or loads functions may call more than is installed.
	if regexp.MustCompile(`\b(command -v|which|type|hash|install|npx|source|eval|127)\b|\bPATH=|(^|[\n;&] *)\. `).MatchString(script.Source) {
		return nil
	}
	for _, program := range script.Programs() {
		if _, err := exec.LookPath(program); err == nil || q.howToStart(program) != "" || q.mayProvide(program) {
			continue
		}
		// The project's own dependencies are on PATH only in its checkout.
		exit, err := q.site.Run(ctx, site.Command{Args: []string{"bash", "-c", `command -v "$0"`, program}, OnlyLooks: true})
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
func (q *inquiry) mayProvide(program string) bool {
	if q.Spec == nil || among(drivers+shells, program) {
		return false
	}
	return q.plansInProse(program) || slices.ContainsFunc(q.Spec.Work(), func(m spec.Milestone) bool {
		return slices.ContainsFunc(m.Files, func(file string) bool {
			_, err := os.Stat(filepath.Join(q.site.Dir, file))
			return err != nil && among(" package.json pyproject.toml requirements.txt Cargo.toml go.mod ", path.Base(file))
		})
	})
}
