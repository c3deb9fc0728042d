// Package testkit holds what the tests of several packages share.
package testkit

import (
	"os"
	"os/exec"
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

// GitEnv gives git an identity and keeps the machine's settings from it.
func GitEnv() []string {
	return []string{
		"GIT_CONFIG_NOSYSTEM=1",
		"GIT_AUTHOR_NAME=Test", "GIT_AUTHOR_EMAIL=test@example.com",
		"GIT_COMMITTER_NAME=Test", "GIT_COMMITTER_EMAIL=test@example.com",
	}
}
