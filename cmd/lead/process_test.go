package main

import (
	"bytes"
	"os/exec"
	"regexp"
	"sync"
	"syscall"
	"testing"
	"time"
)

// process is a program in the background, which is killed when the test ends.
type process struct {
	t     *testing.T
	cmd   *exec.Cmd
	ended chan struct{}

	mu     sync.Mutex
	output bytes.Buffer
	// wrote has room for one signal.
	wrote chan struct{}
}

func (m *machine) start(args ...string) *process {
	p := &process{t: m.t, cmd: m.command(args...), ended: make(chan struct{}), wrote: make(chan struct{}, 1)}
	p.cmd.Stdout, p.cmd.Stderr, p.cmd.WaitDelay = p, p, time.Second
	if err := p.cmd.Start(); err != nil {
		m.t.Fatal(err)
	}
	go func() {
		_ = p.cmd.Wait() // The tests look at the status where it matters.
		close(p.ended)
	}()
	m.t.Cleanup(func() {
		p.signal(syscall.SIGCONT)
		p.signal(syscall.SIGTERM)
		<-p.ended
		if m.t.Failed() {
			m.t.Logf("%s\n%s", args, p.text())
		}
	})
	return p
}

func (p *process) Write(b []byte) (int, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	select {
	case p.wrote <- struct{}{}:
	default:
	}
	return p.output.Write(b)
}

func (p *process) text() string {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.output.String()
}

// signal does nothing to a process that has ended.
func (p *process) signal(s syscall.Signal) { _ = p.cmd.Process.Signal(s) }

func (p *process) kill() {
	p.signal(syscall.SIGKILL)
	<-p.ended
}

// await returns once the process has printed a match for pattern.
func (p *process) await(pattern string) *process {
	p.t.Helper()
	wanted, limit := regexp.MustCompile(pattern), time.After(3*time.Minute)
	for !wanted.MatchString(p.text()) {
		select {
		case <-p.wrote:
		case <-p.ended:
			if !wanted.MatchString(p.text()) {
				p.t.Fatalf("%s ended without printing %q", p.cmd.Args, pattern)
			}
		case <-limit:
			p.t.Fatalf("%s never printed %q", p.cmd.Args, pattern)
		}
	}
	return p
}
