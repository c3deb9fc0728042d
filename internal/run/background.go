package run

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"time"

	"lead/internal/event"
	"lead/internal/problem"
	"lead/internal/project"
	"lead/internal/sandbox"
	"lead/internal/store"
)

// A background process leaves three files beside the run's lock. Its stdout is
// locked before it starts, and so stays locked for exactly as long as it lives.
const (
	stdoutFile = ".stdout"
	stderrFile = ".stderr"
	pidFile    = ".pid"
)

// Background is this program again, working on one SPEC in a process that
// outlives the one that starts it.
type Background struct {
	Spec string
	// Args are its command line, which must ask for --json.
	Args []string
	// UnderWay is told of each event, and says when there is no need to stay.
	UnderWay func(event.Event) bool
	// Patience is the longest stay. Zero sets no limit.
	Patience time.Duration
}

// Start starts the process, and stays until it is under way or has ended, so
// that a refusal still reaches the user.
func (b Background) Start(ctx context.Context, p *project.Project) error {
	before, err := p.Store.Head(ctx)
	if err != nil {
		return err
	}
	child, err := b.spawn(ctx, p)
	if err != nil {
		return err
	}
	staying, leave := context.WithCancelCause(ctx)
	defer leave(nil)
	go func() { leave(child.Wait()) }()
	if b.Patience > 0 {
		defer time.AfterFunc(b.Patience, func() { leave(nil) }).Stop()
	}
	for e, err := range p.Store.Follow(staying, store.Filter{Spec: b.Spec, After: before}) {
		if err != nil || b.UnderWay(e) {
			return err
		}
	}
	exit, ended := errors.AsType[*exec.ExitError](context.Cause(staying))
	switch said := Farewell(p, b.Spec, time.Time{}); {
	case !ended || said == "":
		return ctx.Err()
	case exit.ExitCode() == 2:
		return problem.Input("%s", said)
	case exit.ExitCode() == 3:
		return problem.Blocked("%s", said)
	default:
		return problem.Failure("%s", said)
	}
}

func (b Background) spawn(ctx context.Context, p *project.Project) (*exec.Cmd, error) {
	if Busy(p, b.Spec) {
		return nil, alreadyRunning(b.Spec)
	}
	program, err := os.Executable()
	if err != nil {
		return nil, err
	}
	// Dismiss must never find a live lock beside the id of an earlier process.
	_ = os.Remove(runFile(p, b.Spec, pidFile))
	stdout, err := claimFile(runFile(p, b.Spec, stdoutFile))
	if errors.Is(err, syscall.EWOULDBLOCK) {
		return nil, alreadyRunning(b.Spec)
	} else if err != nil {
		return nil, err
	}
	defer stdout.Close()
	stderr, err := os.Create(runFile(p, b.Spec, stderrFile))
	if err != nil {
		return nil, err
	}
	defer stderr.Close()
	pid, err := os.Create(runFile(p, b.Spec, pidFile))
	if err != nil {
		return nil, err
	}
	defer pid.Close()
	child := sandbox.Trusted(context.WithoutCancel(ctx), program, b.Args...)
	child.SysProcAttr, child.Stdout, child.Stderr = &syscall.SysProcAttr{Setsid: true}, stdout, stderr
	if err := child.Start(); err != nil {
		return nil, err
	}
	_, err = fmt.Fprint(pid, child.Process.Pid)
	return child, err
}

// claimFile locks and empties a file. A few tries outlast a look by Busy.
func claimFile(path string) (*os.File, error) {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return nil, err
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE, 0o600)
	if err != nil {
		return nil, err
	}
	for range 20 {
		if err = syscall.Flock(int(file.Fd()), syscall.LOCK_EX|syscall.LOCK_NB); err == nil {
			return file, file.Truncate(0)
		}
		time.Sleep(10 * time.Millisecond)
	}
	return nil, errors.Join(err, file.Close())
}

// Busy reports whether a process of this machine works on the SPEC, or is about to.
func Busy(p *project.Project, id string) bool {
	return locked(p, id) || held(runFile(p, id, stdoutFile))
}

// Backgrounded reports whether a background process was ever started for the SPEC.
func Backgrounded(p *project.Project, id string) bool {
	_, err := os.Stat(runFile(p, id, stdoutFile))
	return err == nil
}

// Outcome returns the JSON document that the last background process printed.
func Outcome(p *project.Project, id string) ([]byte, error) {
	return os.ReadFile(runFile(p, id, stdoutFile))
}

// Farewell returns the error with which the SPEC's background process ended,
// unless that was before since. It is empty while the process lives, and if it
// got as far as a report.
func Farewell(p *project.Project, id string, since time.Time) string {
	// A file's time lags the clock by up to a tick of the kernel.
	const lag = 20 * time.Millisecond
	path := runFile(p, id, stdoutFile)
	if info, err := os.Stat(path); err != nil || info.ModTime().Add(lag).Before(since) || held(path) {
		return ""
	}
	var last struct{ Error string }
	if data, err := os.ReadFile(path); err != nil || json.Unmarshal(data, &last) != nil {
		return "its process ended without a word; see " + runFile(p, id, stderrFile)
	}
	return last.Error
}

// Dismiss interrupts the SPEC's background process, also one that has no run to
// stop: it plans, or is still starting. It returns once the process has ended.
func Dismiss(ctx context.Context, p *project.Project, id string) error {
	path := runFile(p, id, stdoutFile)
	if !held(path) {
		return nil
	}
	pid, err := pidIn(p, id, pidFile)
	if err != nil {
		return err
	}
	if err := interrupt(pid, id); err != nil {
		return err
	}
	unlock, err := lockFile(ctx, path, stopPatience)
	if err != nil {
		return stillRunning(pid, id)
	}
	unlock()
	return nil
}
