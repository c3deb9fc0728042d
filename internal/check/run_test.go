package check_test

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

// tree is a project: each file's content by its path. A file that ends in .sh,
// or lies in bin/, is a shell script; bin/ comes first on PATH.
type tree map[string]string

func (files tree) write(t testing.TB) string {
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

func parse(t testing.TB, source string, prose ...string) check.Script {
	t.Helper()
	script, err := check.Parse(source)
	if err != nil {
		t.Fatalf("Parse(%q): %v", source, err)
	}
	for _, p := range prose {
		script.Expecting(p)
	}
	return script
}

// observe runs a script in a tree. LEAD_TEST_BASH names another bash to try.
// Its callers are not parallel: a script still open for writing in a process
// that another test has just forked cannot be run.
func observe(t testing.TB, script check.Script, files tree, output io.Writer) []check.Observation {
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

func judge(t testing.TB, script check.Script, files tree) check.Judgement {
	t.Helper()
	return script.Judge(observe(t, script, files, io.Discard))
}

// passes reports whether j is a pass that needs no agent.
func passes(j check.Judgement) bool { return j.Verdict == check.Pass && !j.NeedsReading }
