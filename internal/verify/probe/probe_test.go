package probe_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/txtar"

	"lead/internal/check/testrun"
	"lead/internal/testkit"
	"lead/internal/text"
	"lead/internal/verify/probe"
)

// An archive's comment names the programs that it needs, then commands that
// must each be seen to run the tests listed in its file "want". Those sleep for 50 ms.
func TestRealRunnersAreUnderstood(t *testing.T) {
	archives, err := filepath.Glob("testdata/*.txtar")
	if err != nil || len(archives) == 0 {
		t.Fatal("no archives", err)
	}
	for _, name := range archives {
		t.Run(strings.TrimSuffix(filepath.Base(name), ".txtar"), func(t *testing.T) {
			t.Parallel()
			archive, commands := load(t, name)
			dir := unpack(t, archive)
			for i, command := range commands {
				began := time.Now()
				report, output := runProbed(t, dir, command)
				if whole := time.Since(began).Seconds(); report.Seen() && (report.Seconds < 0.03 || report.Seconds > whole) {
					t.Errorf("%s: its tests are said to have taken %g of its %g seconds", command, report.Seconds, whole)
				}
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

// Each project gets a second suite, which a selection of the first one's failing test must leave out.
func TestRunnersRunOnlyTheSelection(t *testing.T) {
	const jsOther = "it('fails', () => {});\n"
	for name, c := range map[string]struct{ other, source, want string }{
		"go":      {"till/till_test.go", "package till\nimport \"testing\"\nfunc TestFails(*testing.T) {}\n", "cart: TestFails"},
		"jest":    {"till.test.js", jsOther, "cart.test.js: fails"},
		"vitest":  {"till.test.mjs", jsOther, "cart.test.mjs: fails"},
		"mocha":   {"test/till.js", "it('opens', () => {});\n", "test/cart.js: fails"},
		"node":    {"till.test.mjs", "import { it } from 'node:test';\n" + jsOther, "cart.test.mjs: cart > passes,cart.test.mjs: cart > passes #2,cart.test.mjs: fails"},
		"pytest":  {"test_till.py", "raise SystemError('imported')\n", "tests/test_cart.py: test_fails"},
		"cargo":   {"tests/till.rs", "#[test] fn opens() {}\n", "tests::fails"},
		"nextest": {"tests/till.rs", "#[test] fn opens() {}\n", "tests::fails"},
		"maven":   {"src/test/java/TillTest.java", "public class TillTest { @org.junit.Test public void fails() {} }\n", "CartTest: fails,CartTest: passes"},
		"gradle":  {"src/test/java/TillTest.java", "class TillTest { @org.junit.jupiter.api.Test void fails() {} }\n", "CartTest: fails,CartTest: passes"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			archive, commands := load(t, "testdata/"+name+".txtar")
			archive.Files = append(archive.Files, txtar.File{Name: c.other, Data: []byte(c.source)})
			wanted := strings.Split(c.want, ",")
			suite, title, found := strings.Cut(wanted[slices.IndexFunc(wanted, func(id string) bool { return strings.HasSuffix(id, "ails") })], ": ")
			if !found {
				suite, title = "", suite
			}
			report, output := runProbed(t, unpack(t, archive), commands[0], testrun.Test{Suite: suite, Name: title})
			var got []string
			for _, test := range slices.Concat(report.With(testrun.Passed), report.With(testrun.Failed)) {
				got = append(got, test.ID())
			}
			if slices.Sort(got); !slices.Equal(got, wanted) || report.Broken || len(report.Cut) > 0 {
				t.Errorf("it ran %q, cut %q, broken %t:\n%s", got, report.Cut, report.Broken, output)
			}
		})
	}
}

func TestASelectionTooLongToPassFallsBackToSuitesAndThenToAll(t *testing.T) {
	var inOneSuite, inMany []testrun.Test
	for n := range 5000 {
		name := fmt.Sprint("test_case_", n)
		inOneSuite, inMany = append(inOneSuite, testrun.Test{Suite: "a.py", Name: name}), append(inMany, testrun.Test{Suite: name + ".py", Name: name})
	}
	if s := probe.Select(inOneSuite); s.Titles != nil || !s.Has(testrun.Test{Suite: "a.py", Name: "other"}) || s.Has(inMany[0]) {
		t.Errorf("one suite gave %d titles and the suites %q", len(s.Titles), s.Suites)
	}
	if s := probe.Select(inMany); !s.IsAll() {
		t.Errorf("many suites gave %d titles and %d suites", len(s.Titles), len(s.Suites))
	}
}

// load skips the test unless the archive's programs are there.
func load(t *testing.T, name string) (archive *txtar.Archive, commands []string) {
	archive, err := txtar.ParseFile(name)
	if err != nil {
		t.Fatal(err)
	}
	lines := strings.Split(strings.TrimSpace(string(archive.Comment)), "\n")
	for _, program := range strings.Fields(lines[0])[1:] {
		testkit.Need(t, program)
	}
	return archive, lines[1:]
}

func unpack(t *testing.T, archive *txtar.Archive) string {
	dir := t.TempDir()
	if err := txtar.Write(archive, dir); err != nil {
		t.Fatal(err)
	}
	return dir
}

func runProbed(t *testing.T, dir, command string, only ...testrun.Test) (testrun.Report, string) {
	kit, err := probe.Install(filepath.Join(t.TempDir(), "with space"))
	if err != nil {
		t.Fatal(err)
	}
	logs := t.TempDir()
	bash := exec.CommandContext(t.Context(), "bash", "-c", kit.Preamble(logs, false, probe.Select(only))+command)
	bash.Dir, bash.Env = dir, append(os.Environ(), "PATH="+kit.Bin()+":"+os.Getenv("PATH"), "JAVA_TOOL_OPTIONS=-XX:TieredStopAtLevel=1 -XX:+UseSerialGC")
	// Most of these commands are meant to fail.
	output, _ := bash.CombinedOutput()
	return probe.Collect(logs, 1)[0], string(output)
}
