package check_test

import (
	"reflect"
	"strings"
	"testing"

	"lead/internal/check"
)

func classify(t *testing.T, source string) check.Command {
	t.Helper()
	script, err := check.Parse(source)
	if err != nil {
		t.Fatalf("%s: %v", source, err)
	}
	return check.Classify(script.Statements[0])
}

func TestCommandsAreClassified(t *testing.T) {
	for source, want := range map[string]string{
		"grep -c '>' a.txt 2>/dev/null":                   "inspects green",
		"grep x a.txt > found":                            "inspects writes green",
		"find . -name '*.go' -exec grep -l x {} +":        "inspects writes green",
		"find . -name '*.py' -exec python3 {} cat ';'":    "runs writes green",
		"git log --oneline":                               "analyses writes history green",
		"make lint build":                                 "analyses writes green",
		"python3 -m ruff check .":                         "analyses writes green",
		"make lint test":                                  "runs writes tests suite green",
		"go test ./... | tail -3":                         "runs writes tests suite green",
		"go test -run TestCap ./cart":                     "runs writes tests green",
		"pytest --fail-fast | tail -3":                    "runs writes tests suite green",
		"! go test ./...":                                 "runs writes tests suite",
		"go test ./... | grep -c FAIL\n# expect: == 2":    "runs writes tests suite",
		"pytest | cat\n# expect: contains 1 failed":       "runs writes tests suite",
		"if pytest; then echo green; else echo red; fi":   "runs writes tests suite",
		"./shop total cart.json | diff - golden/cart.txt": "runs writes compares green",
	} {
		c := classify(t, source)
		got := []string{[]string{"inspects", "analyses", "runs"}[c.Purpose]}
		for _, fact := range []struct {
			name  string
			holds bool
		}{{"writes", c.MayWrite()}, {"tests", c.AboutTests()}, {"suite", c.RunsSuite()}, {"history", c.ReadsHistory()}, {"compares", c.Compares()}, {"green", c.WantsGreen()}} {
			if fact.holds {
				got = append(got, fact.name)
			}
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%s: got %v, want %s", source, got, want)
		}
	}
}

func TestACommandNamesItsTasksAndPrograms(t *testing.T) {
	c := classify(t, "make && make -C web lint unit V=1 && npm run e2e -- --headless && go vet ./... && sh -e ci/all.sh && ./shop list")
	tasks := []check.Task{{Manifest: "Makefile"}, {Manifest: "Makefile", Name: "lint"}, {Manifest: "Makefile", Name: "unit"}, {Manifest: "package.json", Name: "e2e"}}
	if got := c.Tasks(); !reflect.DeepEqual(got, tasks) {
		t.Errorf("tasks: got %v, want %v", got, tasks)
	}
	programs := []check.Program{{Path: "ci/all.sh"}, {Path: "./shop", Fed: true}}
	if got := c.Programs(); !reflect.DeepEqual(got, programs) {
		t.Errorf("programs: got %v, want %v", got, programs)
	}
}
