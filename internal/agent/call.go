package agent

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"
	"time"

	"lead/internal/agent/guard"
	"lead/internal/event"
	"lead/internal/problem"
	"lead/internal/site"
	"lead/internal/text"
)

const (
	pollInterval = 250 * time.Millisecond
	actionWidth  = 160
	stderrTail   = 4 << 10
	// toolOutput is how much of a tool's output the transcript shows.
	toolOutput = 2 << 10
)

// Call is the part of Agent.Run that all adapters share: it runs the program
// behind the guard, and passes what the adapter learns on to Task.Watch and
// Task.Transcript. It is safe for concurrent use.
type Call struct {
	task       Task
	transcript *transcript

	mu  sync.Mutex
	now Progress
	// usedTool is set once the agent may have changed something.
	usedTool bool
}

// Process is how to start an agent program.
type Process struct {
	Args []string
	// Env and Read give the program its settings and its own credentials.
	Env, Read []string
	Stdin     io.Reader
	Stdout    io.Writer
	// Log, if set, takes stderr in place of the transcript.
	Log io.Writer
	// SameNetwork subjects the program to sandbox.network, like a check.
	SameNetwork bool
	// Starts names the agent programs that a shell line in Args may start.
	Starts []string
	// Named are the paths in a line that the user wrote, and Variables the names that it expands.
	Named, Variables []string
	// Poll, if set, is called often while the program runs and once after it,
	// to read what it tells only in files.
	Poll func()
}

// Exit is how a process ended.
type Exit struct {
	Status int
	// Stderr is the tail of what it printed there.
	Stderr string
	// Cancelled means that the context ended first.
	Cancelled bool
	// hint names the setting behind a denial that Stderr tells of.
	hint string
}

// NewCall begins a call. Run ends it.
func NewCall(task Task) *Call {
	return &Call{task: task, transcript: newTranscript(task.Transcript)}
}

// Run runs the program in the task's site until it and all its children are gone.
func (c *Call) Run(ctx context.Context, p Process) (Exit, error) {
	g, err := guard.Install(c.task.Site.Home, p.Starts, []string{c.task.Site.Tree.Top, c.task.Site.Temp, c.task.Site.Home})
	if err != nil {
		return Exit{}, fmt.Errorf("guard the agent: %w", err)
	}
	defer g.Close()
	defer c.transcript.close()
	defer every(pollInterval, func() {
		for _, line := range g.Refused() {
			c.refused(line)
		}
		if p.Poll != nil {
			p.Poll()
		}
	})()

	stderr := text.NewTail(stderrTail)
	status, err := c.task.Site.Run(ctx, site.Command{
		Args:   p.Args,
		Env:    slices.Concat(c.task.Site.Withheld(p.Variables), p.Env, c.task.Env, g.Env()),
		Read:   p.Read,
		Named:  p.Named,
		Path:   []string{g.Bin()},
		Online: !p.SameNetwork,
		Stdin:  p.Stdin,
		Stdout: p.Stdout,
		Stderr: io.MultiWriter(stderr, cmp.Or[io.Writer](p.Log, c.transcript)),
	})
	exit := Exit{Status: status, Stderr: strings.TrimSpace(text.Plain(stderr.String()))}
	if status != 0 {
		exit.hint = c.task.Site.Hint(exit.Stderr)
	}
	if err != nil && ctx.Err() != nil {
		exit.Cancelled, err = true, nil
	}
	return exit, err
}

// every calls f at each interval, and a last time when stop is called.
func every(interval time.Duration, f func()) (stop func()) {
	done := make(chan struct{})
	var loop sync.WaitGroup
	loop.Go(func() {
		for {
			select {
			case <-time.After(interval):
				f()
			case <-done:
				return
			}
		}
	})
	return func() {
		close(done)
		loop.Wait()
		f()
	}
}

// Update changes how the agent stands, which counts as a sign of life.
func (c *Call) Update(change func(*Progress)) {
	c.mu.Lock()
	defer c.mu.Unlock()
	change(&c.now)
	if c.task.Watch != nil {
		c.task.Watch(c.now)
	}
	c.now.Action, c.now.Refused, c.now.WaitUntil = "", "", time.Time{}
}

// SetBusy tells whether a tool is running.
func (c *Call) SetBusy(busy bool) {
	c.Update(func(p *Progress) { p.Busy = busy })
}

// Waits tells that the program sits out a rate limit by itself, which keeps its context.
func (c *Call) Waits(d time.Duration) {
	c.Update(func(p *Progress) { p.Action, p.WaitUntil = string(RateLimited), time.Now().Add(d) })
}

// Usage is the total that Update was last given.
func (c *Call) Usage() event.Usage {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.now.Usage
}

// Said records what the model wrote.
func (c *Call) Said(message string) {
	if message = strings.TrimSpace(message); message != "" {
		fmt.Fprintf(c.transcript, "%s\n\n", text.Plain(message))
	}
}

// ToolBegan records that the model called a tool on a path, pattern or command.
func (c *Call) ToolBegan(tool, subject string) {
	action := tool + " " + strings.ReplaceAll(subject, c.task.Site.Dir+"/", "")
	fmt.Fprintf(c.transcript, "> %s\n", text.Plain(text.Clip(action, toolOutput)))
	c.Update(func(p *Progress) {
		p.Action, p.Busy = text.Line(text.Clip(action, toolOutput), actionWidth), true
		c.usedTool = true
	})
}

// ToolPrinted records what a tool gave back.
func (c *Call) ToolPrinted(output string) {
	c.Said(text.Clip(output, toolOutput))
}

// Write copies a program's own output to the transcript.
func (c *Call) Write(b []byte) (int, error) { return c.transcript.Write(b) }

func (c *Call) refused(line string) {
	c.Update(func(p *Progress) { p.Refused = text.Line(line, actionWidth) })
}

// Conclude settles the result of a program whose events end in a verdict. Exit
// statuses mislead, so the verdict decides; its Stop is empty if none came.
func (c *Call) Conclude(name string, exit Exit, verdict Result) (Result, error) {
	verdict.Usage = c.Usage()
	switch {
	case exit.Cancelled && (verdict.Stop == "" || verdict.Stop == Crashed):
		verdict.Stop, verdict.Detail = Interrupted, "interrupted"
	case verdict.Stop == "":
		verdict.Stop, verdict.Detail = Crashed, exit.String()
	}
	verdict.Detail = text.Plain(text.Clip(verdict.Detail, stderrTail))
	if verdict.Stop == Crashed && verdict.Usage.Tokens() == 0 && !c.usedTool {
		// An unknown model or flag would fail every attempt in the same way.
		return Result{}, problem.Failure("%s ended before the model answered: %s", name, verdict.Detail).Fix("lead doctor")
	}
	return verdict, nil
}

// String gives the status and the last words of a process that failed.
func (e Exit) String() string {
	words := fmt.Sprintf("exit status %d", e.Status)
	if e.hint != "" {
		words += " (" + e.hint + ")"
	}
	return text.WithDetail(words, e.Stderr)
}
