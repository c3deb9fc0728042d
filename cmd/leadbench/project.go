package main

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"lead/internal/sandbox"
	"lead/internal/text"
)

// files maps paths to their content.
type files map[string]string

func (f files) write(dir string) error {
	for name, content := range f {
		path := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
			return err
		}
		mode := os.FileMode(0o666)
		if strings.HasPrefix(content, "#!") {
			mode = 0o777
		}
		if err := os.WriteFile(path, []byte(content), mode); err != nil {
			return err
		}
	}
	return nil
}

// project is a repository and a user who has nothing else: no settings, no
// login and no warm cache.
type project struct {
	program string
	// dir holds the repository, the home folder, and bin, which is first on PATH.
	dir, repo string
	env       []string
}

func (h *harness) newProject(ctx context.Context, content files) (*project, error) {
	dir, err := os.MkdirTemp(h.dir, "")
	if err != nil {
		return nil, err
	}
	p := &project{program: h.lead, dir: dir, repo: filepath.Join(dir, "repo"), env: []string{
		"PATH=" + filepath.Join(dir, "bin") + string(os.PathListSeparator) + os.Getenv("PATH"),
		"HOME=" + filepath.Join(dir, "home"), "XDG_CACHE_HOME=" + filepath.Join(dir, "cache"),
		"TMPDIR=" + filepath.Join(dir, "tmp"), "GIT_CONFIG_NOSYSTEM=1", "LEAD_SANDBOX_READ=" + dir,
	}}
	if err := content.write(p.repo); err != nil {
		return nil, err
	}
	// Packed objects are what a clone has. The sync keeps this writing out of the timings.
	_, err = p.run(ctx, "sh", "-ec", `mkdir "$HOME" "$TMPDIR"
git init -q -b main
git config user.name bench
git config user.email bench@example.com
git -c core.bigFileThreshold=1 add -A
git -c gc.auto=0 commit -qm "Start the project"
git repack -adq --window=0
sync .`)
	return p, err
}

// timing is what a command cost. Its CPU time includes all that it waited for.
type timing struct {
	wall, cpu time.Duration
	stdout    []byte
}

// run times a command in the repository. Any exit status but 0 is an error.
func (p *project) run(ctx context.Context, program string, args ...string) (timing, error) {
	var stdout, stderr bytes.Buffer
	cmd := sandbox.Trusted(ctx, program, args...)
	cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr = p.repo, p.env, &stdout, &stderr
	began := time.Now()
	if err := cmd.Run(); err != nil {
		return timing{}, fmt.Errorf("%s: %w\n%s", text.Line(cmd.String(), 200), err, text.Clip(stdout.String()+stderr.String(), 4000))
	}
	return timing{time.Since(began), cpuOf(cmd), stdout.Bytes()}, nil
}

func cpuOf(ended *exec.Cmd) time.Duration {
	return ended.ProcessState.UserTime() + ended.ProcessState.SystemTime()
}

// runSpec times `lead run`, and makes sure that it ended done with every criterion at PASS.
func (p *project) runSpec(ctx context.Context, s plan, flags ...string) (timing, error) {
	t, err := p.run(ctx, p.program, append([]string{"run", s.id, "--json"}, flags...)...)
	if err != nil {
		return t, err
	}
	var report struct {
		State    string
		Criteria []struct{ Verdict string }
	}
	if err := json.Unmarshal(t.stdout, &report); err != nil {
		return t, fmt.Errorf("reading the run's report: %w", err)
	}
	passed := 0
	for _, c := range report.Criteria {
		if c.Verdict == "PASS" {
			passed++
		}
	}
	if report.State != "done" || passed != s.milestones {
		return t, fmt.Errorf("the run is %s, with %d of %d criteria at PASS", report.State, passed, s.milestones)
	}
	return t, nil
}

// command is one line of a table of the lead's commands.
type command struct {
	label string
	args  []string
	// prints is a text without which the command did not do its work.
	prints string
	runs   int
}

// median runs a command several times, and returns the middle run by wall time.
func (p *project) median(ctx context.Context, c command) (timing, error) {
	timings := make([]timing, c.runs)
	for i := range timings {
		t, err := p.run(ctx, p.program, c.args...)
		if err != nil {
			return t, err
		}
		if !bytes.Contains(t.stdout, []byte(c.prints)) {
			return t, fmt.Errorf("lead %s did not print %q:\n%s", strings.Join(c.args, " "), c.prints, text.Clip(string(t.stdout), 2000))
		}
		timings[i] = t
	}
	slices.SortFunc(timings, func(a, b timing) int { return cmp.Compare(a.wall, b.wall) })
	return timings[len(timings)/2], nil
}

func span(d time.Duration) string {
	if d < time.Second {
		return fmt.Sprintf("%d ms", d.Round(time.Millisecond).Milliseconds())
	}
	return fmt.Sprintf("%.2f s", d.Seconds())
}
