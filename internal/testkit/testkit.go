// Package testkit holds what the tests of several packages share.
package testkit

import (
	"os"
	"os/exec"
	"runtime"
)

// T is the part of a test or a script that can end it early.
type T interface {
	Skip(args ...any)
	Fatal(args ...any)
}

// Need returns the path of an outside program, and calls Lack if it is absent.
func Need(t T, program string) string {
	path, err := exec.LookPath(program)
	if err != nil {
		Lack(t, program+" is not on PATH")
	}
	return path
}

// Lack skips a test that this machine cannot run. With LEAD_TEST_STRICT set,
// as in CI, it fails the test instead.
func Lack(t T, why string) {
	if os.Getenv("LEAD_TEST_STRICT") != "" {
		t.Fatal(why + ", and LEAD_TEST_STRICT forbids skipping")
	}
	t.Skip(why)
}

// Sandboxes names the mechanisms that this system can have.
func Sandboxes() []string {
	if runtime.GOOS == "darwin" {
		return []string{"sandbox-exec"}
	}
	return []string{"bubblewrap", "landlock"}
}
