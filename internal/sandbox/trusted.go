package sandbox

import (
	"context"
	"os"
	"os/exec"
	"syscall"
	"time"
)

// Trusted prepares one of the lead's own tools, such as git, which runs under no policy.
// When ctx ends or the lead dies, it is sent SIGTERM, on which git removes its lock files.
func Trusted(ctx context.Context, name string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, name, args...)
	cmd.SysProcAttr = diesWithParent()
	cmd.Cancel = func() error { return cmd.Process.Signal(syscall.SIGTERM) }
	cmd.WaitDelay = time.Second
	return cmd
}

// Restart replaces this process by the same program with other arguments. It returns only if it cannot.
func Restart(args []string) error {
	program, err := os.Executable()
	if err != nil {
		return err
	}
	return syscall.Exec(program, append([]string{os.Args[0]}, args...), os.Environ())
}
