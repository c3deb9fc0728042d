package verify

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"lead/internal/check"
	"lead/internal/check/testrun"
	"lead/internal/record"
	"lead/internal/site"
	"lead/internal/text"
	"lead/internal/verify/probe"
)

// Without check_timeout a check gets timeFactor times what it took on the base,
// and at least defaultTimeout: it may have failed there before doing much.
const (
	defaultTimeout = 30 * time.Minute
	timeFactor     = 4
)

// job is one criterion's scripts, to be run in turn in a clean checkout of one commit.
type job struct {
	scripts []check.Script
	commit  string
	// again asks for a second run, and not the first one remembered.
	again bool
	// trial marks a commit from which the tests that a check names may be absent.
	trial bool
}

// run is what a job did. It is shared, and never changed once it is made.
type run struct {
	steps []step
	// verdict takes the runners at their word that tests ran; requireTests does not.
	verdict      check.Verdict
	reason       string
	needsReading bool
	timedOut     bool
	readOnly     bool

	started   time.Time
	took      time.Duration
	output    []byte
	artifacts []record.Artifact
	// rewritten are the files of tests or expected results that changed while it ran.
	rewritten []string
}

// step is one statement of a run.
type step struct {
	command
	verdict check.Verdict
	reason  string
	exit    int
	tests   testrun.Report
}

// tests returns what the runners behind all statements did.
func (r *run) tests() testrun.Report {
	var all testrun.Report
	for _, s := range r.steps {
		all.Add(s.tests)
	}
	return all
}

// run does a job, unless the same commands have already run on the same files.
func (q *inquiry) run(ctx context.Context, j job) (*run, error) {
	key, err := q.keyOf(ctx, j)
	if err != nil {
		return nil, err
	}
	return q.runs.do(ctx, key, func() (*run, error) { return q.execute(ctx, j) })
}

// recall returns the run of these scripts on a commit if it has finished, or nil.
func (q *inquiry) recall(ctx context.Context, scripts []check.Script, commit string) *run {
	key, err := q.keyOf(ctx, job{scripts: scripts, commit: commit})
	if err != nil {
		return nil
	}
	return q.runs.peek(key)
}

func (q *inquiry) keyOf(ctx context.Context, j job) (runKey, error) {
	key := runKey{files: j.commit, origin: q.Origin, again: j.again, trial: j.trial}
	for _, script := range j.scripts {
		statements := slices.Clone(script.Statements)
		for i := range statements {
			statements[i].Line = 0
		}
		text, err := json.Marshal(statements)
		if err != nil {
			return runKey{}, err
		}
		key.commands += string(text)
	}
	if slices.ContainsFunc(commandsOf(j.scripts), command.readsHistory) {
		return key, nil
	}
	var err error
	key.files, err = q.repo.TreeID(ctx, j.commit)
	return key, err
}

func (q *inquiry) execute(ctx context.Context, j job) (*run, error) {
	commands := commandsOf(j.scripts)
	r := &run{verdict: check.Pass, readOnly: !slices.ContainsFunc(commands, command.mayWrite)}
	err := q.enter(ctx, j.commit)
	if broken, ok := errors.AsType[*site.SetupError](err); ok && ctx.Err() == nil {
		summary, _, _ := strings.Cut(broken.Error(), "\n")
		return &run{verdict: check.Fail, reason: summary, started: time.Now(), output: []byte(broken.Error())}, nil
	}
	if err != nil {
		return nil, err
	}
	if !r.readOnly {
		defer q.close()
	}
	light := !slices.ContainsFunc(commands, func(c command) bool { return c.purpose != inspects })
	if !light {
		release, err := takeSlot(ctx)
		if err != nil {
			return nil, err
		}
		defer release()
	}
	artifacts, err := os.MkdirTemp(q.site.Temp, "artifacts-")
	if err != nil {
		return nil, err
	}
	// Files are stamped by a coarser clock than time.Now reads.
	stamp, err := os.Stat(artifacts)
	if err != nil {
		return nil, err
	}
	limit := q.timeLimit(ctx, j)
	limited, cancel := context.WithTimeout(ctx, limit)
	defer cancel()

	output := newCappedBuffer(maxOutput)
	r.started = time.Now()
	for i, asRun := range q.withOwnTemp(j.scripts) {
		err := q.runScript(limited, j, j.scripts[i], asRun, artifacts, output, r)
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
		if errors.Is(err, context.DeadlineExceeded) {
			r.timedOut, r.verdict = true, check.Fail
			r.reason = fmt.Sprintf("it timed out after %s (--check-timeout allows more)", limit)
			break
		}
		if err != nil {
			return nil, err
		}
	}
	r.took = time.Since(r.started)
	r.output = q.sites.Redact(output.bytes())
	r.artifacts = q.collectArtifacts(artifacts)
	if !light {
		q.inspectAftermath(ctx, j.commit, stamp.ModTime(), r)
	}
	r.failOnFailedTests()
	if r.verdict == check.Fail {
		r.reason = strings.TrimSpace(r.reason + " " + q.site.Hint(string(r.output)))
	}
	return r, nil
}

// withOwnTemp keeps what the scripts write in /tmp from other checks, and for each other.
func (q *inquiry) withOwnTemp(scripts []check.Script) []check.Script {
	if (q.sites.Guarantees().PrivateTemp && len(scripts) == 1) || text.ShellWord(q.site.Temp) != q.site.Temp {
		return scripts
	}
	return check.MoveTemp(scripts, q.site.Temp)
}

// runScript adds one bash process to r. It runs asRun, and judges script.
func (q *inquiry) runScript(ctx context.Context, j job, script, asRun check.Script, artifacts string, output io.Writer, r *run) error {
	kit, err := q.kit()
	if err != nil {
		return fmt.Errorf("installing the test probes: %w", err)
	}
	logs, err := os.MkdirTemp(q.site.Temp, "tests-")
	if err != nil {
		return err
	}
	built, err := q.standInsForBuilt(script)
	if err != nil {
		return err
	}
	watch := asRun.Watch(output)
	exit, runErr := q.site.Run(ctx, site.Command{
		Args: watch.Args, Stdout: watch.Stdout, Stderr: watch.Stderr,
		Stdin: io.MultiReader(strings.NewReader(kit.Preamble(logs, j.trial)), watch.Stdin),
		Env:   []string{"LEAD_BASE=" + q.Origin, "LEAD_ARTIFACTS=" + artifacts},
		Path:  append(built, kit.Bin()),
		Read:  []string{kit.Dir},
		// The options -w and -writable could tell that the checkout is read-only.
		OnlyLooks: r.readOnly && !strings.Contains(script.Source, "-w"),
	})
	if runErr != nil {
		exit, runErr = -1, cmp.Or(ctx.Err(), runErr)
	}
	seen := watch.Observe(exit)
	judgement := script.Judge(seen)
	reports := probe.Collect(logs, len(seen))
	for i, statement := range script.Statements {
		s := step{command: commandOf(statement), verdict: judgement.Statements[i].Verdict, reason: judgement.Statements[i].Reason, exit: seen[i].Exit}
		if s.aboutTests() {
			s.tests = witnessed(reports[i], seen[i])
		}
		r.steps = append(r.steps, s)
	}
	r.needsReading = r.needsReading || judgement.NeedsReading
	if r.verdict == check.Pass || r.verdict != check.Fail && judgement.Verdict == check.Fail {
		r.verdict, r.reason = judgement.Verdict, judgement.Reason
	}
	return runErr
}

func (q *inquiry) timeLimit(ctx context.Context, j job) time.Duration {
	if q.cfg.CheckTimeout > 0 {
		return q.cfg.CheckTimeout
	}
	limit := defaultTimeout
	for _, base := range []string{q.Base, q.Origin} {
		if r := q.recall(ctx, j.scripts, base); r != nil && !r.timedOut {
			limit = max(limit, (timeFactor * r.took).Round(time.Minute))
		}
	}
	return limit
}

// enter makes q.site a clean checkout of commit.
func (q *inquiry) enter(ctx context.Context, commit string) (err error) {
	if q.site != nil && q.site.Tree.Commit() == commit {
		return nil
	}
	q.close()
	request := site.Request{Use: site.Check, Commit: commit}
	if q.Spec != nil {
		request.Extra = q.Spec.Files
		if folder, err := filepath.Rel(q.Spec.Root, q.Spec.Path); err == nil && folder != "." && filepath.IsLocal(folder) {
			request.Extra = []string{filepath.ToSlash(folder)}
		}
	}
	q.site, err = q.sites.Open(ctx, request)
	return err
}

func (q *inquiry) close() {
	if q.site != nil {
		// The checkout holds nothing of value, and its next user resets it.
		_ = q.site.Close()
		q.site = nil
	}
}

// fromTop turns a path from the project's root into one from the top of the repository.
func (q *inquiry) fromTop(name string) string {
	// The project lies inside the repository, so there is such a path.
	relative, _ := filepath.Rel(q.repo.Top, filepath.Join(q.repo.Root, name))
	return filepath.ToSlash(relative)
}
