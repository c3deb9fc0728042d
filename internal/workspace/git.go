package workspace

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"syscall"

	"lead/internal/problem"
	"lead/internal/sandbox"
	"lead/internal/text"
)

// git says how to start the git program. Its methods return changed copies.
type git struct {
	dir      string
	env      []string
	settings []string
	stdin    []byte
}

// user is git as the user has set it up, less hooks and the file monitor.
// It is never pointed at an agent's files for anything that could run a filter.
func (r *Repo) user() git {
	return r.userWithHooks().set("core.hooksPath=" + os.DevNull)
}

func (r *Repo) userWithHooks() git {
	return git{dir: r.Top, env: userEnv()}.with("GIT_DIR="+r.gitDir, "GIT_WORK_TREE="+r.Top).
		set("core.fsmonitor=false", "gc.auto=0", "maintenance.auto=false")
}

// userEnv is the environment without what would send git to another
// repository or index, as it does when the lead is started from a hook.
func userEnv() []string {
	env := slices.DeleteFunc(os.Environ(), func(variable string) bool {
		name, _, _ := strings.Cut(variable, "=")
		switch name {
		case "GIT_DIR", "GIT_WORK_TREE", "GIT_COMMON_DIR", "GIT_INDEX_FILE", "GIT_PREFIX", "GIT_NAMESPACE", "GIT_CONFIG",
			"GIT_OBJECT_DIRECTORY", "GIT_ALTERNATE_OBJECT_DIRECTORIES", "GIT_QUARANTINE_PATH", "GIT_GRAFT_FILE", "GIT_SHALLOW_FILE",
			"GIT_LITERAL_PATHSPECS", "GIT_GLOB_PATHSPECS", "GIT_NOGLOB_PATHSPECS", "GIT_ICASE_PATHSPECS":
			return true
		}
		return false
	})
	// Errors are told apart by their English text.
	return append(env, "LANGUAGE=en", "LC_MESSAGES=C", "GIT_NO_REPLACE_OBJECTS=1", "GIT_OPTIONAL_LOCKS=0", "GIT_TERMINAL_PROMPT=0")
}

func (g git) with(env ...string) git {
	g.env = slices.Concat(g.env, env)
	return g
}

func (g git) set(settings ...string) git {
	g.settings = slices.Concat(g.settings, settings)
	return g
}

// at makes top the work tree.
func (g git) at(top string) git {
	g.dir = top
	return g.with("GIT_WORK_TREE=" + top)
}

func (g git) index(file string) git { return g.with("GIT_INDEX_FILE=" + file) }

func (g git) literalPaths() git { return g.with("GIT_LITERAL_PATHSPECS=1") }

func (g git) input(data []byte) git {
	g.stdin = data
	return g
}

// inputList feeds git records that each end in NUL.
func (g git) inputList(records []string) git {
	var data []byte
	for _, record := range records {
		data = append(append(data, record...), 0)
	}
	return g.input(data)
}

// stream runs git and copies its output to stdout.
func (g git) stream(ctx context.Context, stdout io.Writer, args ...string) error {
	var line []string
	for _, setting := range g.settings {
		line = append(line, "-c", setting)
	}
	cmd := sandbox.Trusted(ctx, "git", append(line, args...)...)
	var stderr bytes.Buffer
	cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr = g.dir, g.env, stdout, &stderr
	if g.stdin != nil {
		cmd.Stdin = bytes.NewReader(g.stdin)
	}
	err := cmd.Run()
	if err != nil && ctx.Err() != nil {
		return context.Cause(ctx)
	}
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		said := text.Clip(strings.TrimSpace(stderr.String()), 2000)
		return problem.ExplainFullDisk(&gitError{command: args[0], status: exit.ExitCode(), stderr: said})
	}
	return err
}

// run returns git's output without the last line feed, also when git fails.
func (g git) run(ctx context.Context, args ...string) (string, error) {
	var out strings.Builder
	err := g.stream(ctx, &out, args...)
	return strings.TrimSuffix(out.String(), "\n"), err
}

// do runs git for its effect.
func (g git) do(ctx context.Context, args ...string) error { return g.stream(ctx, nil, args...) }

// list returns the records of output in which each ends in NUL.
func (g git) list(ctx context.Context, args ...string) ([]string, error) {
	out, err := g.run(ctx, args...)
	if out == "" {
		return nil, err
	}
	return strings.Split(strings.TrimSuffix(out, "\x00"), "\x00"), err
}

type gitError struct {
	command string
	status  int
	stderr  string
}

func (e *gitError) Error() string {
	if e.stderr == "" {
		return fmt.Sprintf("git %s ended with status %d", e.command, e.status)
	}
	return fmt.Sprintf("git %s: %s", e.command, e.stderr)
}

// Is lets a full disk be recognised whether git or the lead met it.
func (e *gitError) Is(target error) bool {
	// With the last three git does not pass on the cause of a failed write.
	signs := []string{"No space left on device", "quota exceeded", "Out of diskspace", "unable to write file ", "couldn't write '"}
	return target == syscall.ENOSPC && slices.ContainsFunc(signs, func(sign string) bool { return strings.Contains(e.stderr, sign) })
}

// answeredNo reports whether git ended with status 1, which for its questions
// means "no" and not a fault.
func answeredNo(err error) bool {
	failed, ok := errors.AsType[*gitError](err)
	return ok && failed.status == 1
}
