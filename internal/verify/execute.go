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
	"slices"
	"strings"
	"time"

	"lead/internal/check"
	"lead/internal/check/testrun"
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

func (q *inquiry) execute(ctx context.Context, j job) (*execution, error) {
	commands := commandsOf(j.scripts)
	r := &execution{sought: soughtBy(j.scripts), readOnly: !slices.ContainsFunc(commands, command.mayWrite)}
	err := q.enter(ctx, j.commit)
	if broken, ok := errors.AsType[*site.SetupError](err); ok && ctx.Err() == nil {
		summary, _, _ := strings.Cut(broken.Error(), "\n")
		return &execution{cutShort: summary, started: time.Now(), output: []byte(broken.Error())}, nil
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

	var kept bytes.Buffer
	output := text.NewClipper(&kept, maxOutput/2, maxOutput/2)
	r.started = time.Now()
	for i, asRun := range q.withOwnTemp(j.scripts) {
		err := q.runScript(limited, j, j.scripts[i], asRun, artifacts, output, r)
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
	r.output = q.sites.Redact(kept.Bytes())
	r.artifacts = q.collectArtifacts(artifacts)
	if !light {
		q.inspectAftermath(ctx, j.commit, stamp.ModTime(), commands[:len(r.reports)], r)
	}
	r.hint = q.site.Hint(string(r.output))
	return r, nil
}

// withOwnTemp keeps what the scripts write in /tmp from other checks, and for each other.
func (q *inquiry) withOwnTemp(scripts []check.Script) []check.Script {
	if (q.sites.Guarantees().PrivateTemp && len(scripts) == 1) || text.ShellWord(q.site.Temp) != q.site.Temp {
		return scripts
	}
	return check.MoveTemp(scripts, q.site.Temp)
}

// runScript adds one bash process to r. asRun is the script with its temporary paths moved.
func (q *inquiry) runScript(ctx context.Context, j job, script, asRun check.Script, artifacts string, output io.Writer, r *execution) error {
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
	r.seen = append(r.seen, seen)
	for i, logged := range probe.Collect(logs, len(seen)) {
		var report testrun.Report
		if commandOf(script.Statements[i]).aboutTests() {
			report = witnessed(logged, seen[i])
		}
		r.reports = append(r.reports, report)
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
