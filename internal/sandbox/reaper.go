package sandbox

import (
	"bufio"
	"context"
	"encoding/gob"
	"errors"
	"net"
	"os"
	"os/exec"
	"os/signal"
	"runtime"
	"syscall"
	"time"

	"lead/internal/sandbox/gocache"
)

// The lead sends the reaper a job and, to cancel it, stopRequest. The reaper
// sends replyPrefix, followed by the reason if the job could not start.
const (
	reaperArg   = "__reaper"
	socketFD    = 3
	stopRequest = 0
	replyPrefix = "."
)

// ConnectArg, followed by a network and an address, makes this program exit with 0 if it can connect there.
const ConnectArg = "__connect"

func connect(network, address string) int {
	if _, err := (&net.Dialer{Timeout: grace}).DialContext(context.Background(), network, address); err != nil {
		return 1
	}
	return 0
}

// job is what the reaper runs. One without a program only tries the confinement.
type job struct {
	Program  string
	Args     []string
	Dir      string
	Env      []string
	Landlock *landlockJob
}

// landlockJob is the policy that the reaper itself puts on the command.
type landlockJob struct {
	Rules   []rule
	Offline bool
}

// Init must be the first call of main, and of any TestMain that runs commands.
// In a process that was started as a reaper, or as a helper inside a sandbox, it does not return.
func Init() {
	if len(os.Args) == 2 && os.Args[1] == reaperArg {
		// Unlike os.Exit, this does not linger for a second under the race detector.
		syscall.Exit(runReaper())
	}
	if len(os.Args) >= 2 && os.Args[1] == psArg {
		syscall.Exit(ps(os.Args[2:], processes(), os.Stdout, os.Stderr))
	}
	if len(os.Args) == 4 && os.Args[1] == ConnectArg {
		syscall.Exit(connect(os.Args[2], os.Args[3]))
	}
	if len(os.Args) == 4 && os.Args[1] == gocache.Arg {
		syscall.Exit(gocache.Main(os.Args[2], os.Args[3]))
	}
}

// runReaper runs one job, outlives all that it starts, and returns its exit status.
func runReaper() int {
	// This keeps start's throw-away thread from being the main one.
	runtime.LockOSThread()
	syscall.CloseOnExec(socketFD)
	socket := os.NewFile(socketFD, "lead")
	requests := bufio.NewReader(socket)

	var j job
	if err := gob.NewDecoder(requests).Decode(&j); err != nil {
		return 1
	}
	// Only the lead ends a reaper. Ignoring the signals would pass on to the command.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGTERM, syscall.SIGINT, syscall.SIGHUP, syscall.SIGQUIT)
	pid, err := j.start()
	if err != nil {
		_, _ = socket.WriteString(replyPrefix + err.Error())
		return 1
	}
	// If the lead is gone, the next read tells.
	_, _ = socket.WriteString(replyPrefix)
	if pid == 0 {
		return 0
	}

	go killOnRequest(requests, pid)
	status := reapUntil(pid)
	killDescendants(pid)
	return status
}

// start forks the command from a thread of its own, which alone is confined and
// ends straight afterwards. The reaper so stays out of the command's reach.
func (j job) start() (pid int, err error) {
	if err := becomeReaper(); err != nil {
		return 0, err
	}
	done := make(chan struct{})
	go func() {
		defer close(done)
		runtime.LockOSThread()
		if err = confineThread(j); err != nil || j.Program == "" {
			return
		}
		cmd := &exec.Cmd{
			Path: j.Program, Args: j.Args, Dir: j.Dir, Env: append([]string{}, j.Env...),
			Stdin: os.Stdin, Stdout: os.Stdout, Stderr: os.Stderr,
			SysProcAttr: &syscall.SysProcAttr{Setsid: true},
		}
		if err = cmd.Start(); err == nil {
			pid = cmd.Process.Pid
		}
	}()
	<-done
	return pid, err
}

// killOnRequest ends the command when the lead asks for it, and at once when the lead dies.
func killOnRequest(requests *bufio.Reader, pid int) {
	kill := func() { _ = syscall.Kill(-pid, syscall.SIGKILL) }
	for {
		if _, err := requests.ReadByte(); err != nil {
			kill()
			return
		}
		_ = syscall.Kill(-pid, syscall.SIGTERM)
		time.AfterFunc(grace, kill)
	}
}

// reapUntil collects orphans until the command itself has exited.
func reapUntil(pid int) int {
	for {
		var status syscall.WaitStatus
		reaped, err := syscall.Wait4(-1, &status, 0, nil)
		if reaped == pid {
			return exitStatus(status)
		}
		if err != nil && !errors.Is(err, syscall.EINTR) {
			return 1
		}
	}
}
