// Package sandbox confines a process, and leaves none of its descendants alive.
//
// Every command is started by a reaper, a second copy of this program that
// holds one end of a socket to the lead. When the command exits, or the socket
// closes because the lead died, the reaper kills all that the command started.
// A mechanism (bubblewrap, Landlock, sandbox-exec) adds the confinement.
package sandbox

import (
	"context"
	"fmt"
	"os"
	"runtime"
	"slices"
	"strings"

	"lead/internal/problem"
)

// The names of the mechanisms, as lead.yaml and the evidence spell them.
const (
	Bubblewrap  = "bubblewrap"
	Landlock    = "landlock"
	SandboxExec = "sandbox-exec"
	None        = "none"
)

// Guarantees is what a sandbox enforces on this machine.
type Guarantees struct {
	// Files: only Policy.Write can be written, and Policy.Hide cannot be read.
	Files bool `json:"files"`
	// Names: what is hidden cannot be listed, nor told from what does not exist.
	Names bool `json:"names"`
	// Metadata: the modes and times of other files cannot be changed either.
	Metadata bool `json:"metadata"`
	// PrivateTemp: each command has a /tmp of its own.
	PrivateTemp bool `json:"private_temp"`
	// Discard: Policy.Discard takes writes, where otherwise it is read-only.
	Discard bool `json:"discard"`
	// Offline: Policy.Offline stops TCP connections to other machines.
	Offline bool `json:"offline"`
	// Sockets: a Unix socket under Policy.Hide cannot be reached.
	Sockets bool `json:"sockets"`
	// Signals: processes outside the sandbox cannot be signalled.
	Signals bool `json:"signals"`
	// Daemons: a process that left its session still ends with the command.
	Daemons bool `json:"daemons"`
}

// mechanism is one way to enforce a policy.
type mechanism interface {
	name() string
	guarantees() Guarantees
	// confine returns the words that go before the reaper's command line, and
	// adds to the job whatever the reaper has to enforce itself.
	confine(p Policy, j *job) ([]string, error)
}

// preparer is a mechanism that needs files of its own while a command runs.
type preparer interface {
	prepare(p *Policy, j *job, self string) (remove func(), err error)
}

// Sandbox runs commands under one mechanism. It is safe for concurrent use.
type Sandbox struct {
	mechanism mechanism
	// self is this program, which is also the reaper.
	self string
}

// Choose returns the sandbox named by use, or for "" the strongest that works
// here. It never falls back to None.
func Choose(ctx context.Context, use string) (*Sandbox, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, fmt.Errorf("find the lead's own program: %w", err)
	}
	switch use {
	case None:
		return &Sandbox{unconfined{}, self}, nil
	case "", Bubblewrap, Landlock, SandboxExec:
	default:
		return nil, problem.Input("there is no sandbox named %q", use).
			Fix("set sandbox.use in lead.yaml to %s, %s, %s or %s", Bubblewrap, Landlock, SandboxExec, None)
	}

	var faults []string
	for _, m := range mechanisms() {
		if use != "" && use != m.name() {
			continue
		}
		box := &Sandbox{m, self}
		err := box.probe(ctx)
		if err == nil {
			return box, nil
		}
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
		faults = append(faults, m.name()+": "+err.Error())
	}
	if len(faults) == 0 {
		return nil, problem.Input("the sandbox %s does not exist on %s", use, runtime.GOOS).
			Fix("remove sandbox.use from lead.yaml")
	}
	return nil, problem.Failure("no sandbox works on this machine (%s)", strings.Join(slices.Compact(faults), "; ")).
		Fix("install bubblewrap, or pass --no-sandbox to let agents and checks do all that you can")
}

// probe tries the mechanism for real: being installed says little about
// whether the kernel and its security modules allow it.
func (s *Sandbox) probe(ctx context.Context) error {
	_, err := s.run(ctx, job{Dir: "/"}, Command{Dir: "/"})
	return err
}

// Name is the mechanism in use.
func (s *Sandbox) Name() string { return s.mechanism.name() }

// Program is the path of this program, which every command may run.
func (s *Sandbox) Program() string { return s.self }

// Guarantees is what the mechanism enforces on this machine.
func (s *Sandbox) Guarantees() Guarantees { return s.mechanism.guarantees() }

// unconfined enforces no policy. The reaper still ends the process tree.
type unconfined struct{}

func (unconfined) name() string                           { return None }
func (unconfined) guarantees() Guarantees                 { return Guarantees{Daemons: adoptsOrphans} }
func (unconfined) confine(Policy, *job) ([]string, error) { return nil, nil }
