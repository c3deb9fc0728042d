package main

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"lead/internal/testkit"
)

// repository is a user's checkout, for the tests that need more control than a script has.
type repository struct {
	t    testing.TB
	repo string
	env  []string
}

// newRepository unpacks files into a new folder, which they know as $WORK, and
// commits its subfolder repo. Of two files with one name, the later wins.
func newRepository(t testing.TB, files *txtar.Archive) *repository {
	work := t.TempDir()
	for _, file := range files.Files {
		if err := unpack(work, file); err != nil {
			t.Fatal(err)
		}
	}
	r := &repository{t: t, repo: filepath.Join(work, "repo")}
	r.env = testkit.UserEnv(t.TempDir())
	testkit.EndBackground(t, r.repo)
	r.sh(0, "git init -q -b main && git add -A && git commit -q -m 'Start the project'")
	return r
}

// newLetters returns the letters fixture, with the files of an archive laid over it.
func newLetters(t testing.TB, overlay string) *repository {
	files, err := txtar.ParseFile("testdata/fixture/letters.txtar")
	if err != nil {
		t.Fatal(err)
	}
	files.Files = append(files.Files, txtar.Parse([]byte(overlay)).Files...)
	return newRepository(t, files)
}

func unpack(work string, file txtar.File) error {
	path := filepath.Join(work, file.Name)
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	return os.WriteFile(path, bytes.ReplaceAll(file.Data, []byte("$WORK"), []byte(work)), 0o666)
}

func (r *repository) command(line string) *exec.Cmd {
	cmd := exec.CommandContext(r.t.Context(), "bash", "-c", line)
	cmd.Dir, cmd.Env = r.repo, r.env
	return cmd
}

// sh runs a shell line, requires its exit status and some patterns in its output, and returns that.
func (r *repository) sh(status int, line string, patterns ...string) string {
	r.t.Helper()
	cmd := r.command(line)
	out, _ := cmd.CombinedOutput()
	r.t.Logf("$ %s\n%s", line, out)
	if got := cmd.ProcessState.ExitCode(); got != status {
		r.t.Fatalf("exit status %d, want %d", got, status)
	}
	for _, pattern := range patterns {
		if !regexp.MustCompile(pattern).Match(out) {
			r.t.Errorf("no match for %q", pattern)
		}
	}
	return string(out)
}
