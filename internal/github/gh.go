// Package github reads issues and pull requests, and opens and answers them,
// through the user's gh program and its login. All text that it returns was
// written by others, and comes with whether its author has write access.
package github

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"time"

	"lead/internal/problem"
	"lead/internal/sandbox"
	"lead/internal/text"
	"lead/internal/wait"
)

const (
	// timeout limits one call of gh, with all its pages.
	timeout = 2 * time.Minute
	// secondaryWait is what GitHub asks for after a limit that has no reset time.
	secondaryWait = time.Minute
	// maxOutput is how much of a reply is kept, from its end. Only a job's log is ever longer.
	maxOutput = 64 << 20
)

// Client calls gh. Its zero value works in the current folder, and waits for no rate limit.
type Client struct {
	// Dir is the checkout by whose remotes gh chooses the repository.
	Dir string
	// MaxWait is the longest wait for a rate limit to reset.
	MaxWait time.Duration
}

// call is one run of gh.
type call struct {
	// host is empty for a command that finds it by the remotes.
	host  string
	args  []string
	input []byte
}

// refusal is what gh said when it failed.
type refusal struct {
	exit    int
	message string
}

func (r refusal) Error() string {
	return "gh: " + text.Line(strings.TrimPrefix(r.message, "gh: "), 500)
}

// refusedWith reports whether err is a refusal of gh that holds one of the texts.
func refusedWith(err error, texts ...string) bool {
	r, ok := errors.AsType[refusal](err)
	for _, t := range texts {
		if ok && strings.Contains(strings.ToLower(r.message), strings.ToLower(t)) {
			return true
		}
	}
	return false
}

// run repeats a call that a rate limit turned away, which is safe since GitHub has not acted on it.
func (c Client) run(ctx context.Context, k call) (string, error) {
	const exitNoLogin = 4
	for giveUp := time.Now().Add(c.MaxWait); ; {
		out, err := c.once(ctx, k)
		switch r, _ := errors.AsType[refusal](err); {
		case r.exit == exitNoLogin, refusedWith(err, "HTTP 401", "gh auth login"):
			return "", problem.Failure("gh is not logged in to this repository's host (%s)", text.Line(r.message, 200)).Fix("gh auth login, or set GH_TOKEN")
		case !refusedWith(err, "rate limit", "HTTP 429"):
			return out, err
		}
		until := c.resetTime(ctx, k.host)
		when := until.Local().Format("15:04:05 MST")
		if until.After(giveUp) {
			return "", problem.Blocked("GitHub's rate limit is reached, and lasts longer than max_wait").Fix("repeat the command after %s", when)
		}
		done := wait.Announce(ctx, wait.Other, "waiting for GitHub's rate limit, until "+when)
		waited := wait.For(ctx, time.Until(until))
		if done(); !waited {
			return "", ctx.Err()
		}
	}
}

// resetTime asks when the spent allowances are renewed. The question itself counts against none.
func (c Client) resetTime(ctx context.Context, host string) time.Time {
	var limits struct {
		Resources map[string]struct{ Remaining, Reset int64 }
	}
	out, _ := c.once(ctx, call{host: host, args: []string{"api", "rate_limit"}})
	_ = json.Unmarshal([]byte(out), &limits) // Without an answer, the wait is that of a secondary limit.
	var reset int64
	for _, name := range []string{"core", "graphql"} {
		if limit := limits.Resources[name]; limit.Remaining == 0 {
			reset = max(reset, limit.Reset)
		}
	}
	if reset == 0 {
		return time.Now().Add(secondaryWait)
	}
	// The clock here may be ahead of GitHub's.
	return time.Unix(max(reset, time.Now().Unix())+1, 0)
}

// Installed returns an error unless gh is on PATH.
func Installed() error {
	if _, err := exec.LookPath("gh"); err != nil {
		return problem.Input("this needs the GitHub CLI, gh, on PATH").Fix("install it from https://cli.github.com, then: gh auth login")
	}
	return nil
}

func (c Client) once(ctx context.Context, k call) (string, error) {
	if err := Installed(); err != nil {
		return "", err
	}
	limited, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	cmd := sandbox.Trusted(limited, "gh", k.args...)
	stdout, stderr := text.NewTail(maxOutput), text.NewTail(4<<10)
	cmd.Dir, cmd.Stdin, cmd.Stdout, cmd.Stderr = c.Dir, bytes.NewReader(k.input), stdout, stderr
	// The user's settings for a terminal would colour the JSON, and those for debugging would bury the error.
	cmd.Env = append(os.Environ(), "GH_PROMPT_DISABLED=1", "GH_NO_UPDATE_NOTIFIER=1", "GH_FORCE_TTY=", "CLICOLOR_FORCE=", "GH_DEBUG=0")
	if k.host != "" {
		cmd.Env = append(cmd.Env, "GH_HOST="+k.host)
	}
	err := cmd.Run()
	switch exit, failed := errors.AsType[*exec.ExitError](err); {
	case err == nil:
		return stdout.String(), nil
	case ctx.Err() != nil:
		return "", ctx.Err()
	case limited.Err() != nil:
		return "", fmt.Errorf("gh got no answer within %s", timeout)
	case failed:
		return "", refusal{exit.ExitCode(), strings.TrimSpace(stderr.String())}
	default:
		return "", fmt.Errorf("gh: %w", err)
	}
}

// pages returns the JSON documents that a call prints, one for each page of the reply.
func pages[T any](ctx context.Context, c Client, k call) (all []T, err error) {
	out, err := c.run(ctx, k)
	if err != nil {
		return nil, err
	}
	for decoder := json.NewDecoder(strings.NewReader(out)); ; {
		var page T
		if err := decoder.Decode(&page); errors.Is(err, io.EOF) && len(all) > 0 {
			return all, nil
		} else if err != nil {
			return nil, fmt.Errorf("the reply of gh %s %s cannot be read: %w", k.args[0], k.args[1], err)
		}
		all = append(all, page)
	}
}

// one is pages for a reply that has only one.
func one[T any](ctx context.Context, c Client, k call) (reply T, err error) {
	all, err := pages[T](ctx, c, k)
	if err != nil {
		return reply, err
	}
	return all[0], nil
}
