package sandbox

import (
	"os"
	"syscall"
)

// Restart replaces this process by the same program with other arguments. It returns only if it cannot.
func Restart(args []string) error {
	program, err := os.Executable()
	if err != nil {
		return err
	}
	return syscall.Exec(program, append([]string{os.Args[0]}, args...), os.Environ())
}
