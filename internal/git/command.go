package git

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

// Command says how to start the git program. Its methods return changed copies.
type Command struct {
	dir      string
	env      []string
	settings []string
	stdin    []byte
}

// User is git as the user has set it up, less hooks and the file monitor.
// It is never pointed at an agent's files for anything that could run a filter.
func (r *Repo) User() Command {
	return r.userWithHooks().Set("core.hooksPath=" + os.DevNull)
}

func (r *Repo) userWithHooks() Command {
	return Command{dir: r.Top, env: userEnv()}.With("GIT_DIR="+r.gitDir, "GIT_WORK_TREE="+r.Top).
		Set("core.fsmonitor=false", "gc.auto=0", "maintenance.auto=false")
}

// In is the user's git in another repository, such as a submodule.
func In(dir string) Command { return Command{dir: dir, env: userEnv()} }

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

// With adds variables to the environment.
func (g Command) With(env ...string) Command {
	g.env = slices.Concat(g.env, env)
	return g
}

// Set adds settings of the form key=value.
func (g Command) Set(settings ...string) Command {
	g.settings = slices.Concat(g.settings, settings)
	return g
}

// At makes top the work tree.
func (g Command) At(top string) Command {
	g.dir = top
	return g.With("GIT_WORK_TREE=" + top)
}

// Index makes file the index.
func (g Command) Index(file string) Command { return g.With("GIT_INDEX_FILE=" + file) }

// LiteralPaths turns off patterns in paths.
func (g Command) LiteralPaths() Command { return g.With("GIT_LITERAL_PATHSPECS=1") }

// Input feeds git data.
func (g Command) Input(data []byte) Command {
	g.stdin = data
	return g
}

// InputList feeds git records that each end in NUL.
func (g Command) InputList(records []string) Command {
	var data []byte
	for _, record := range records {
		data = append(append(data, record...), 0)
	}
	return g.Input(data)
}

// Stream runs git and copies its output to stdout.
func (g Command) Stream(ctx context.Context, stdout io.Writer, args ...string) error {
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
		return problem.ExplainFullDisk(&exitError{command: args[0], status: exit.ExitCode(), stderr: said})
	}
	return err
}

// Run returns git's output without the last line feed, also when git fails.
func (g Command) Run(ctx context.Context, args ...string) (string, error) {
	var out strings.Builder
	err := g.Stream(ctx, &out, args...)
	return strings.TrimSuffix(out.String(), "\n"), err
}

// Do runs git for its effect.
func (g Command) Do(ctx context.Context, args ...string) error { return g.Stream(ctx, nil, args...) }

// List returns the records of output in which each ends in NUL.
func (g Command) List(ctx context.Context, args ...string) ([]string, error) {
	out, err := g.Run(ctx, args...)
	if out == "" {
		return nil, err
	}
	return strings.Split(strings.TrimSuffix(out, "\x00"), "\x00"), err
}

type exitError struct {
	command string
	status  int
	stderr  string
}

func (e *exitError) Error() string {
	if e.stderr == "" {
		return fmt.Sprintf("git %s ended with status %d", e.command, e.status)
	}
	return fmt.Sprintf("git %s: %s", e.command, e.stderr)
}

// Is lets a full disk be recognised whether git or the lead met it.
func (e *exitError) Is(target error) bool {
	// With the last three git does not pass on the cause of a failed write.
	signs := []string{"No space left on device", "quota exceeded", "Out of diskspace", "unable to write file ", "couldn't write '"}
	return target == syscall.ENOSPC && slices.ContainsFunc(signs, func(sign string) bool { return strings.Contains(e.stderr, sign) })
}

// AnsweredNo reports whether git ended with status 1, which for its questions
// means "no" and not a fault.
func AnsweredNo(err error) bool {
	failed, ok := errors.AsType[*exitError](err)
	return ok && failed.status == 1
}
