// Package checktest runs a check in a small project, with the real bash.
package checktest

import (
	"errors"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"lead/internal/check"
	"lead/internal/testkit"
)

// Tree is a project: each file's content by its path. A file that ends in .sh,
// or lies in bin/, is a shell script; bin/ comes first on PATH.
type Tree map[string]string

func (files Tree) write(t testing.TB) string {
	t.Helper()
	dir := t.TempDir()
	for name, content := range files {
		path := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			t.Fatal(err)
		}
		if strings.HasSuffix(name, ".sh") || strings.HasPrefix(name, "bin/") {
			content = "#!/bin/sh\n" + content + "\n"
		}
		if err := os.WriteFile(path, []byte(content), 0o755); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

// Observe runs a script in a tree. LEAD_TEST_BASH names another bash to try.
// Its callers are not parallel: a script still open for writing in a process
// that another test has just forked cannot be run.
func Observe(t testing.TB, script check.Script, files Tree, output io.Writer) []check.Observation {
	t.Helper()
	w := script.Watch(output)
	bash := os.Getenv("LEAD_TEST_BASH")
	if bash == "" {
		bash = testkit.Need(t, w.Args[0])
	}
	cmd := exec.CommandContext(t.Context(), bash, w.Args[1:]...)
	cmd.Dir, cmd.Stdin, cmd.Stdout, cmd.Stderr = files.write(t), w.Stdin, w.Stdout, w.Stderr
	cmd.Env = append(testkit.GitEnv(), "PATH="+filepath.Join(cmd.Dir, "bin")+":"+os.Getenv("PATH"), "HOME="+cmd.Dir, "LC_ALL=C")
	cmd.WaitDelay = time.Minute
	var exit *exec.ExitError
	if err := cmd.Run(); err != nil && !errors.As(err, &exit) {
		t.Fatal(err)
	}
	return w.Observe(cmd.ProcessState.ExitCode())
}

// Judge runs a script in a tree, and returns its verdict.
func Judge(t testing.TB, script check.Script, files Tree) check.Judgement {
	t.Helper()
	return script.Judge(Observe(t, script, files, io.Discard))
}

// Passes reports whether j is a pass that needs no agent.
func Passes(j check.Judgement) bool { return j.Verdict == check.Pass && !j.NeedsReading }
