package verify

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"os/exec"
	"slices"
	"testing"

	"lead/internal/check"
	"lead/internal/check/testrun"
)

func TestSlotsAreSharedBetweenProcessesAndFreedByAKill(t *testing.T) {
	if os.Getenv("HOLD_SLOTS") != "" {
		for range slotCount() {
			release, err := takeSlot(t.Context())
			if err != nil {
				t.Fatal(err)
			}
			t.Cleanup(release)
		}
		fmt.Println("held")
		_, _ = io.Copy(io.Discard, os.Stdin)
		return
	}
	t.Setenv("HOME", t.TempDir())
	t.Setenv("XDG_CACHE_HOME", t.TempDir())
	holder := exec.CommandContext(t.Context(), os.Args[0], "-test.run="+t.Name())
	holder.Env = append(os.Environ(), "HOLD_SLOTS=1")
	_, inErr := holder.StdinPipe()
	said, outErr := holder.StdoutPipe()
	if err := errors.Join(inErr, outErr, holder.Start()); err != nil {
		t.Fatal(err)
	}
	if _, err := fmt.Fscanf(said, "held\n"); err != nil {
		t.Fatal(err)
	}
	impatient, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := takeSlot(impatient); !errors.Is(err, context.Canceled) {
		t.Fatalf("with every slot taken: %v", err)
	}
	_ = holder.Process.Kill()
	_ = holder.Wait()
	release, err := takeSlot(impatient)
	if err != nil {
		t.Fatalf("with their holder dead: %v", err)
	}
	release()
}

func TestABuildFailureIsSeenThroughColours(t *testing.T) {
	if !witnessed(testrun.Report{}, check.Observation{Stdout: "\x1b[0m\x1b[0m[ERROR] COMPILATION ERROR : \n"}).Broken {
		t.Error("the tests count as built")
	}
}

func TestQuotationsMustBeBorneOutByTheRun(t *testing.T) {
	report := testrun.Report{Runners: []testrun.Runner{testrun.Go}, Unnamed: testrun.Counts{Passed: 10}, Tests: []testrun.Test{
		{Suite: "cart", Name: "TestLimit", Outcome: testrun.Passed},
		{Suite: "t/test_a.py", Name: "test_net[5]", Parent: "test_net", Outcome: testrun.Passed},
		{Suite: "cart", Name: "TestLater", Outcome: testrun.Skipped},
	}}
	r := &run{steps: []step{{Command: check.Command{Statement: check.Statement{Text: "make test"}}, tests: report}}, execution: &execution{
		reports: []testrun.Report{report},
		output:  []byte("\x1b[32mok\x1b[0m  \tshop/cart\t0.012s\nwrote /tmp/a1/out.txt\n12 passed, 1 skipped in 1.50s\ncoverage: 71.5% of statements\n"),
	}}
	for _, quotation := range []string{
		"ok shop/cart (cached)", "$ go test\nok shop/cart 3ms", "wrote /tmp/zz9/out.txt", "ok … 12 passed\n(exit status 0)",
		"==== 12 passed, 1 skipped in 0.2s ====", "12 passed,\n1 skipped", "`make test` -> 12 passed, 0 failed (exit 0)",
		"=== RUN   TestLimit\n--- PASS: TestLimit (0.00s)\n--- SKIP: TestLater (0.00s)\nPASS",
		"collected 13 items\nt/test_a.py::test_net[5] PASSED [ 66%]", "TestLimit (test_a.Cart.TestLimit) ... ok",
	} {
		if got := r.misquoted(quotation); got != "" {
			t.Errorf("%q was taken for invented", got)
		}
	}
	for _, quotation := range []string{
		"13 passed", "2 passed", "12/13 passed", "12 passed, 0 skipped", "ok shop/other 0.012s", "all tests pass", "12 passed (exit 1)",
		"--- PASS: TestLater (0.00s)", "--- PASS: TestLimits (0.00s)", "--- FAIL: TestLimit (0.00s)", "coverage: 91.5% of statements", "Ran 40 tests in 0.1s",
	} {
		if r.misquoted(quotation) == "" {
			t.Errorf("%q was taken for true", quotation)
		}
	}
}

func TestTheProjectsTestCommandIsFound(t *testing.T) {
	const unittest = "class T(unittest.TestCase): pass"
	for want, files := range map[string]map[string]string{
		"":                       {"go.mod": "", "package.json": `{"scripts": {"test": "echo \"Error: no test specified\" && exit 1"}}`},
		"go test ./...":          {"go.mod": "", "a/a_test.go": "", "Makefile": "test:\n\tdocker build .\n", "scripts/test_release.py": ""},
		"pnpm test":              {"package.json": `{"scripts": {"test": "vitest"}}`, "pnpm-lock.yaml": ""},
		"./mvnw -B test":         {"pom.xml": "", "mvnw": "", "core/src/test/java/ATest.java": ""},
		"gradle test --continue": {"settings.gradle.kts": "", "app/src/test/java/ATest.java": ""},
		"bun test":               {"package.json": "{}", "bun.lock": "", "a.test.ts": ""},
		"npm test":               {"package.json": `{"packageManager": "npm@10", "scripts": {"test": "mocha"}}`, "yarn.lock": "", "package-lock.json": ""},
		"make test":              {"Makefile": "test: all\n\t./run\n"},
		"python3 -m pytest":      {"tests/test_a.py": "def test_a(): pass"},
		"python3 -m unittest":    {"test_a.py": unittest},

		"python3 -m unittest discover -s tests":                    {"tests/test_a.py": unittest},
		"cargo test --workspace --no-fail-fast\npython3 -m pytest": {"Cargo.toml": "", "pyproject.toml": "[tool.pytest]", "test_a.py": unittest},
	} {
		if got := TestCommand(slices.Sorted(maps.Keys(files)), func(name string) string { return files[name] }); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
