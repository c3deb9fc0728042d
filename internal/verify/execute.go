package verify

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"lead/internal/check"
	"lead/internal/check/testrun"
	"lead/internal/site"
	"lead/internal/text"
	"lead/internal/verify/probe"
	"lead/internal/wait"
)

// Without check_timeout a check gets timeFactor times what it took on the base,
// and at least defaultTimeout: it may have failed there before doing much.
const (
	defaultTimeout = 30 * time.Minute
	timeFactor     = 4
)

// execute does a job, on the build of the last one if it can. A failure there may be
// for want of something that the build left and was cleared away, so it does not count.
func (v *verification) execute(ctx context.Context, j job) (*execution, error) {
	shared := v.takeBuild(j)
	e, err := v.executeInSite(ctx, j)
	if err == nil && shared && !e.timedOut && e.judge(j.scripts).verdict == check.Fail {
		v.close()
		return v.executeInSite(ctx, j)
	}
	return e, err
}

func (v *verification) executeInSite(ctx context.Context, j job) (*execution, error) {
	commands := commandsOf(j.scripts)
	r := &execution{sought: soughtBy(j.scripts), readOnly: !slices.ContainsFunc(commands, check.Command.MayWrite), withoutPort: j.withoutPort}
	if j.inPlace && !r.readOnly {
		v.spoiled = false
	}
	err := v.enter(ctx, j.commit)
	if broken, ok := errors.AsType[*site.SetupError](err); ok && ctx.Err() == nil {
		summary, _, _ := strings.Cut(broken.Error(), "\n")
		return &execution{cutShort: summary, started: time.Now(), output: []byte(broken.Error())}, nil
	}
	if err != nil {
		return nil, err
	}
	if !r.readOnly {
		defer v.leave(j, r)
	}
	if j.buildTool() != "" {
		v.site.BeginBuild()
	}
	light := OnlyInspects(j.scripts)
	if !light {
		release, err := takeSlot(ctx)
		if err != nil {
			return nil, err
		}
		defer release()
	}
	defer wait.Announce(ctx, wait.Tests, v.describeJob(j))()
	artifacts, err := os.MkdirTemp(v.site.Temp, "artifacts-")
	if err != nil {
		return nil, err
	}
	// Files are stamped by a coarser clock than time.Now reads.
	stamp, err := os.Stat(artifacts)
	if err != nil {
		return nil, err
	}
	limit := v.timeLimit(ctx, j)
	limited, cancel := context.WithTimeout(ctx, limit)
	defer cancel()

	var kept bytes.Buffer
	output := text.NewClipper(&kept, maxOutput/2, maxOutput/2)
	r.started = time.Now()
	for i, asRun := range v.inWorktree(v.withOwnTemp(j.scripts)) {
		err := v.runScript(limited, j, j.scripts[i], asRun, artifacts, output, r)
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
		if errors.Is(err, context.DeadlineExceeded) {
			r.timedOut = true
			r.cutShort = fmt.Sprintf("it timed out after %s (--check-timeout allows more)", limit)
			break
		}
		if err != nil {
			return nil, err
		}
	}
	r.took = time.Since(r.started)
	output.Flush()
	r.output = v.sites.Redact(kept.Bytes())
	r.showsPort = v.site.ShowsPort(r.output)
	r.artifacts = v.collectArtifacts(artifacts)
	if !light && j.commit == v.Commit {
		r.unopened = v.unopenedSince(ctx, stamp.ModTime())
	}
	if !light {
		v.inspectAftermath(ctx, j.commit, stamp.ModTime(), commands[:len(r.reports)], r)
	}
	r.hint = v.site.Hint(string(r.output))
	for _, script := range j.scripts {
		// A shell says nothing of a variable that is not set.
		r.hint = cmp.Or(r.hint, v.site.VariableHint(script.Source))
	}
	return r, nil
}

// describeJob says what a user is waiting for.
func (v *verification) describeJob(j job) string {
	what := "running `" + text.Line(j.scripts[0].Statements[0].Text, 60) + "`"
	switch {
	case j.heldOut:
		return "running the examiner's tests"
	case j.withoutPort && !j.again:
		return what + " without $PORT"
	case j.again:
		return what + " again, since it failed"
	case v.warming, j.commit != v.Commit && (j.commit == v.base() || j.commit == v.Origin):
		return what + " on the base"
	case j.commit != v.Commit:
		return what + " with part of the change taken back"
	default:
		return what
	}
}

// withOwnTemp keeps what the scripts write in /tmp from other checks, and for each other.
func (v *verification) withOwnTemp(scripts []check.Script) []check.Script {
	if (v.sites.Guarantees().PrivateTemp && len(scripts) == 1) || text.ShellWord(v.site.Temp) != v.site.Temp {
		return scripts
	}
	return check.MoveTemp(scripts, v.site.Temp)
}

// runScript adds one bash process to r. asRun is the script with its temporary paths moved.
func (v *verification) runScript(ctx context.Context, j job, script, asRun check.Script, artifacts string, output io.Writer, r *execution) error {
	kit, err := v.kit()
	if err != nil {
		return fmt.Errorf("installing the test probes: %w", err)
	}
	logs, err := os.MkdirTemp(v.site.Temp, "tests-")
	if err != nil {
		return err
	}
	// The other commits are compiled already, with all their tests.
	if v.isThrowaway(j.commit) {
		if err := j.only.WriteGoOverlay(v.site.Dir, logs); err != nil {
			return err
		}
	}
	built, err := v.standInsForBuilt(script, r)
	if err != nil {
		return err
	}
	watch, preamble := asRun.Watch(output), kit.Preamble(logs, j.trial, j.only)
	if j.withoutPort {
		preamble = "unset PORT; " + preamble
	}
	if v.isThrowaway(j.commit) || !j.only.IsAll() {
		preamble = probe.QuickStart + preamble
	}
	start := v.site.Run
	if v.batch != nil && built == nil {
		start = v.batch.Run
	}
	// A batch has one environment for all its commands.
	preamble = "export LEAD_ARTIFACTS=" + text.ShellWord(artifacts) + "; " + preamble
	exit, runErr := start(ctx, site.Command{
		Args: watch.Args, Stdout: watch.Stdout, Stderr: watch.Stderr,
		Stdin: io.MultiReader(strings.NewReader(preamble), watch.Stdin),
		Env:   []string{"LEAD_BASE=" + v.Origin},
		Path:  append(built, kit.Bin()),
		Read:  []string{kit.Dir},
		// The options -w and -writable could tell that the checkout is read-only.
		ReadsOnly: r.readOnly && !strings.Contains(script.Source, "-w"),
	})
	if runErr != nil {
		exit, runErr = -1, cmp.Or(ctx.Err(), runErr)
	}
	seen := watch.Observe(exit)
	r.seen = append(r.seen, seen)
	for i, logged := range probe.Collect(logs, len(seen)) {
		var report testrun.Report
		if check.Classify(script.Statements[i]).AboutTests() {
			report = witnessed(logged, seen[i])
		}
		r.reports = append(r.reports, report)
	}
	return runErr
}

func (v *verification) timeLimit(ctx context.Context, j job) time.Duration {
	if v.cfg.CheckTimeout > 0 {
		return v.cfg.CheckTimeout
	}
	limit := defaultTimeout
	for _, base := range []string{v.base(), v.Origin} {
		if r := v.recall(ctx, job{scripts: j.scripts, commit: base, together: true}); r != nil && !r.timedOut {
			limit = max(limit, (timeFactor * r.took).Round(time.Minute))
		}
	}
	return limit
}

// inWorktree points the scripts' mentions of the user's checkout at the checkout of the commit.
func (v *verification) inWorktree(scripts []check.Script) []check.Script {
	top, _ := filepath.Rel(v.repo.Root, v.repo.Top) // Both are absolute.
	worktree := filepath.Join(v.site.Dir, top)
	if !slices.ContainsFunc(scripts, func(s check.Script) bool { return strings.Contains(s.Source, filepath.Base(v.repo.Top)) }) || text.ShellWord(worktree) != worktree {
		return scripts
	}
	names := regexp.QuoteMeta(v.repo.Top)
	if below, ok := strings.CutPrefix(v.repo.Top, os.Getenv("HOME")+"/"); ok {
		names += `|(?:~|\$HOME|\$\{HOME\})/` + regexp.QuoteMeta(below)
	}
	checkout := regexp.MustCompile(`(^|[^\w./-])(?:` + names + `)($|[^\w.-])`)
	moved := slices.Clone(scripts)
	for i, script := range scripts {
		moved[i] = check.Script{Source: script.Source, Statements: slices.Clone(script.Statements)}
		for n, statement := range script.Statements {
			moved[i].Statements[n].Text = checkout.ReplaceAllString(statement.Text, "${1}"+worktree+"${2}")
		}
	}
	return moved
}

// fromTop turns a path from the project's root into one from the top of the repository.
func (v *verification) fromTop(name string) string {
	// The project lies inside the repository, so there is such a path.
	relative, _ := filepath.Rel(v.repo.Top, filepath.Join(v.repo.Root, name))
	return filepath.ToSlash(relative)
}
