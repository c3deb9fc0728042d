package sandbox

import (
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"lead/internal/text"
)

// grace is how long a cancelled command has between SIGTERM and SIGKILL.
const grace = time.Second

// Command is a program to run under a policy.
type Command struct {
	// Args[0] is looked up on the PATH in Env.
	Args []string
	Dir  string
	// Env is the whole environment. Of two entries with one name the later counts.
	Env            []string
	Stdin          io.Reader
	Stdout, Stderr io.Writer
	Policy         Policy
}

// Run runs the command and returns its exit status, which is 128+n after signal
// n. It fails only if the command could not start or ctx ended. Either way,
// nothing that the command started is alive when it returns.
func (s *Sandbox) Run(ctx context.Context, c Command) (exit int, err error) {
	if len(c.Args) == 0 {
		return 0, errors.New("no program to run")
	}
	program, err := lookPath(c.Args[0], c.Env)
	if err != nil {
		return 0, err
	}
	return s.run(ctx, job{Program: program, Args: c.Args, Dir: c.Dir, Env: c.Env}, c)
}

func (s *Sandbox) run(ctx context.Context, j job, c Command) (int, error) {
	if err := ctx.Err(); err != nil {
		return 0, err
	}
	c.Policy.Read = append([]string{s.self}, c.Policy.Read...)
	if m, ok := s.mechanism.(preparer); ok {
		remove, err := m.prepare(&c.Policy, &j, s.self)
		if err != nil {
			return 0, fmt.Errorf("prepare the %s sandbox: %w", s.Name(), err)
		}
		defer remove()
	}
	prefix, err := s.mechanism.confine(c.Policy, &j)
	if err != nil {
		return 0, err
	}
	socket, reapersEnd, err := socketPair()
	if err != nil {
		return 0, err
	}
	defer socket.Close()

	args := append(prefix, s.self, reaperArg)
	reaper := exec.Command(args[0], args[1:]...) //nolint:noctx // Cancelling goes through the socket.
	reaper.Env = []string{"GOMAXPROCS=1"}
	reaper.Dir = "/"
	reaper.Stdout, reaper.Stderr = c.Stdout, c.Stderr
	reaper.ExtraFiles = []*os.File{reapersEnd}
	// A session of its own keeps the terminal and its signals away.
	reaper.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	// Bounds the wait for output where a daemon can outlive the reaper.
	reaper.WaitDelay = grace / 2
	stderr := text.NewTail(1024)
	if c.Stderr == nil {
		reaper.Stderr = stderr
	}
	err = startWithInput(reaper, c.Stdin)
	reapersEnd.Close()
	if err != nil {
		return 0, err
	}

	// A reaper that cannot take the job also sends no answer, which is handled below.
	_ = gob.NewEncoder(socket).Encode(j)
	defer context.AfterFunc(ctx, func() { _, _ = socket.Write([]byte{stopRequest}) })()
	answer, _ := io.ReadAll(io.LimitReader(socket, 4096))
	waitErr := reaper.Wait()

	switch fault, answered := strings.CutPrefix(string(answer), replyPrefix); {
	case ctx.Err() != nil:
		return 0, ctx.Err()
	case !answered && stderr.String() != "":
		return 0, errors.New(text.Line(stderr.String(), 300))
	case !answered:
		return 0, fmt.Errorf("the %s sandbox did not start: %w", s.Name(), waitErr)
	case fault != "":
		return 0, errors.New(fault)
	}
	return exitStatus(reaper.ProcessState.Sys().(syscall.WaitStatus)), nil
}

// startWithInput starts cmd so that Wait does not wait for input to end: a
// caller that talks to the command keeps its reader open until Run returns.
func startWithInput(cmd *exec.Cmd, input io.Reader) error {
	if file, ok := input.(*os.File); ok {
		cmd.Stdin = file
	} else if input != nil {
		pipe, err := cmd.StdinPipe()
		if err != nil {
			return err
		}
		go func() {
			// A command is free not to read its input.
			_, _ = io.Copy(pipe, input)
			pipe.Close()
		}()
	}
	return cmd.Start()
}

func socketPair() (ours, theirs *os.File, err error) {
	// A process forked before the flags are set would hold the socket open after the lead's death.
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	fds, err := syscall.Socketpair(syscall.AF_UNIX, syscall.SOCK_STREAM, 0)
	if err != nil {
		return nil, nil, os.NewSyscallError("socketpair", err)
	}
	syscall.CloseOnExec(fds[0])
	syscall.CloseOnExec(fds[1])
	return os.NewFile(uintptr(fds[0]), "reaper"), os.NewFile(uintptr(fds[1]), "lead"), nil
}

// lookPath finds a program on the PATH that the command will have.
func lookPath(name string, env []string) (string, error) {
	if strings.Contains(name, "/") {
		return name, nil
	}
	for _, dir := range filepath.SplitList(searchPath(env)) {
		if !filepath.IsAbs(dir) {
			continue
		}
		if program, err := exec.LookPath(filepath.Join(dir, name)); err == nil {
			return program, nil
		}
	}
	return "", &exec.Error{Name: name, Err: exec.ErrNotFound}
}

func searchPath(env []string) (path string) {
	for _, entry := range env {
		if value, ok := strings.CutPrefix(entry, "PATH="); ok {
			path = value
		}
	}
	return path
}

func exitStatus(status syscall.WaitStatus) int {
	if status.Signaled() {
		return 128 + int(status.Signal())
	}
	return status.ExitStatus()
}
