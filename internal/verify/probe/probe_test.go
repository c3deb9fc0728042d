package probe_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"lead/internal/check/testrun"
	"lead/internal/testkit"
	"lead/internal/text"
	"lead/internal/verify/probe"
)

// An archive's comment names the programs that it needs, then commands that
// must each be seen to run the tests listed in its file "want".
func TestRealRunnersAreUnderstood(t *testing.T) {
	archives, err := filepath.Glob("testdata/*.txtar")
	if err != nil || len(archives) == 0 {
		t.Fatal("no archives", err)
	}
	for _, name := range archives {
		t.Run(strings.TrimSuffix(filepath.Base(name), ".txtar"), func(t *testing.T) {
			t.Parallel()
			archive, err := txtar.ParseFile(name)
			if err != nil {
				t.Fatal(err)
			}
			lines := strings.Split(strings.TrimSpace(string(archive.Comment)), "\n")
			for _, program := range strings.Fields(lines[0])[1:] {
				testkit.Need(t, program)
			}
			dir := unpack(t, archive)
			for i, command := range lines[1:] {
				report, output := runProbed(t, dir, command)
				if !report.Seen() && i == 0 && strings.HasPrefix(command, "bun") {
					report = testrun.Parse(output) // Bun has no probe.
				}
				var got []string
				for _, test := range report.Tests {
					got = append(got, string(test.Outcome)+" "+test.ID()+"\n")
				}
				slices.Sort(got)
				if want := string(archive.Files[0].Data); strings.Join(got, "") != want || len(report.Cut) > 0 || report.Broken {
					t.Errorf("%s: cut %q, broken %t, with\n%swant\n%s\n%s", command, report.Cut, report.Broken, strings.Join(got, ""), want, output)
				}
				if printed := testrun.Parse(text.Plain(output)); i == 0 && report.Runners[0] != testrun.Go && !strings.Contains(command, " -q") && printed.Counts() != report.Counts() {
					t.Errorf("%s: its output reads as %v, its log as %v\n%s", command, printed.Counts(), report.Counts(), output)
				}
			}
		})
	}
}

func TestGoPrintsWhatItWouldWithoutTheProbe(t *testing.T) {
	t.Parallel()
	testkit.Need(t, "go")
	dir := unpack(t, txtar.Parse([]byte(`-- go.mod --
module shop
-- a_test.go --
package shop
import "testing"
func TestLogs(t *testing.T) { t.Log("only when verbose"); t.Run("row", func(*testing.T) {}) }
`)))
	for _, command := range []string{"go test", "go test -v .", "go test -run Absent ."} {
		command += " -count=1 | tr -d 0-9"
		plain := exec.CommandContext(t.Context(), "bash", "-c", command)
		plain.Dir = dir
		want, err := plain.CombinedOutput()
		if _, got := runProbed(t, dir, command); err != nil || got != string(want) {
			t.Errorf("%s printed\n%swant\n%s%v", command, got, want, err)
		}
	}
	runProbed(t, dir, "go test .")
	if report, output := runProbed(t, dir, "go test ."); report.Counts().Passed != 2 || strings.Contains(output, "cached") {
		t.Errorf("a second run had %v: %s", report.Counts(), output)
	}
}

func TestCargoRunsOnlyTheTestsOfATrial(t *testing.T) {
	t.Parallel()
	testkit.Need(t, "cargo")
	archive, err := txtar.ParseFile("testdata/cargo.txtar")
	if err != nil {
		t.Fatal(err)
	}
	report, output := runProbed(t, unpack(t, archive), "cargo test --offline --lib", "panics", "fails")
	if got := testrun.List(report.Tests); len(report.Tests) != 2 || strings.Contains(got, "skips") {
		t.Errorf("it ran %s:\n%s", got, output)
	}
}

func unpack(t *testing.T, archive *txtar.Archive) string {
	dir := t.TempDir()
	if err := txtar.Write(archive, dir); err != nil {
		t.Fatal(err)
	}
	return dir
}

func runProbed(t *testing.T, dir, command string, only ...string) (testrun.Report, string) {
	kit, err := probe.Install(filepath.Join(t.TempDir(), "with space"))
	if err != nil {
		t.Fatal(err)
	}
	logs := t.TempDir()
	bash := exec.CommandContext(t.Context(), "bash", "-c", kit.Preamble(logs, false, only)+command)
	bash.Dir, bash.Env = dir, append(os.Environ(), "PATH="+kit.Bin()+":"+os.Getenv("PATH"), "JAVA_TOOL_OPTIONS=-XX:TieredStopAtLevel=1 -XX:+UseSerialGC")
	// Most of these commands are meant to fail.
	output, _ := bash.CombinedOutput()
	return probe.Collect(logs, 1)[0], string(output)
}
