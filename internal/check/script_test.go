package check_test

import (
	"slices"
	"strings"
	"testing"

	"lead/internal/check"
	"lead/internal/testkit/checktest"
)

func TestFlaws(t *testing.T) {
	for source, want := range map[string][]check.FlawKind{
		"go test ./cart\ngrep -rn x .\n# expect: no matches": nil,
		"d=$(mktemp -d)\ncd $d\ngit init\ngit commit -m x":   nil,
		"grep -c x f":                      nil,
		"true":                             {check.CannotFail},
		"echo ok\n# expect: contains ok":   {check.CannotFail},
		"test 1 -eq 1":                     {check.CannotFail},
		"go test ./... || true":            {check.CannotFail},
		"grep x f | wc -l":                 {check.CannotFail},
		"grep -c x f\n# expect: >= 0":      {check.CannotFail},
		"cat f\n# expect: matches .*":      {check.CannotFail},
		`go test -run 'TestA\|TestB' .`:    {check.CannotFail},
		"grep -q x":                        {check.CannotRun},
		"grep -q x $DOCS/a.md":             {check.CannotRun},
		"test -f /Users/kim/shop/a.go":     {check.CannotRun},
		"rm -rf build\nmake":               {check.ChangesState},
		"sed -i s/a/b/ f\ngrep -q b f":     {check.ChangesState},
		"git commit -am done && git push":  {check.Publishes, check.Publishes},
		"gh pr create --fill":              {check.Publishes},
		"npm publish --dry-run\nrm /tmp/a": nil,
	} {
		var got []check.FlawKind
		for _, flaw := range parse(t, source).Flaws() {
			if got = append(got, flaw.Kind); flaw.Line < 1 || flaw.Text == "" || flaw.Fix == "" {
				t.Errorf("%q: incomplete %+v", source, flaw)
			}
		}
		if !slices.Equal(got, want) {
			t.Errorf("%q has %v, want %v", source, got, want)
		}
	}
}

func TestProgramsAndPaths(t *testing.T) {
	script := parse(t, "f() { jq . $1; }\nf conf.json\n(cd web && npx vitest src/a.test.ts)\ntimeout 5 go test ./cart/...\n./check.sh < in.txt | grep a/b docs /etc/hosts")
	if got, want := script.Programs(), []string{"go", "grep", "jq", "npx", "timeout"}; !slices.Equal(got, want) {
		t.Errorf("Programs() = %v, want %v", got, want)
	}
	if got, want := script.Paths(), []string{"cart", "check.sh", "conf.json", "docs", "in.txt", "web/src/a.test.ts"}; !slices.Equal(got, want) {
		t.Errorf("Paths() = %v, want %v", got, want)
	}
}

type tree = checktest.Tree

func parse(t testing.TB, source string) check.Script {
	t.Helper()
	script, err := check.Parse(source)
	if err != nil {
		t.Fatalf("Parse(%q): %v", source, err)
	}
	return script
}

func TestOnlyCanonicalExpectationsAreRead(t *testing.T) {
	for source, want := range map[string]string{
		"grep -c x a b\n# expect: >= 1 each":                  "prints a number >= 1 for each",
		"grep -c x a b # Expect: == 4 in total":               "prints 4 in total",
		"# expect: no matches\ngrep x f":                      "no matches",
		"for f in a b; do\ngrep -c x $f\n# expect: > 0\ndone": "prints a number > 0",
		"./app # the quick one":                               "succeeds",
		"grep x f\n# expect: zero hits":                       "for a reader to judge: expect: zero hits",
		"grep x f # Expected: no matches":                     "for a reader to judge: Expected: no matches",
		"grep x a b\n# expect: >= 1 each":                     "for a reader to judge: expect: >= 1 each",
		"# expect: exit 1\n\n./app":                           "for a reader to judge: expect: exit 1",
	} {
		script := parse(t, source)
		if got := script.Statements[0].Expected(); got != want || script.Mechanical() == strings.HasPrefix(want, "for a reader") {
			t.Errorf("%q: got %q, mechanical %v; want %q", source, got, script.Mechanical(), want)
		}
	}
}

func TestAnExpectationThatIsNotUnderstoodNeverPassesAlone(t *testing.T) {
	if j := checktest.Judge(t, parse(t, "./app.sh\n# expect: something nice"), tree{"app.sh": "true"}); checktest.Passes(j) {
		t.Errorf("got %+v", j)
	}
}

func TestOnlyAnExpectedExitExcusesAStatus(t *testing.T) {
	for _, printed := range []string{"echo invalid rows: 0", "echo invalid rows: 0 >&2"} {
		project := tree{"app.sh": printed + "; exit 1", "f": "other"}
		for _, command := range []string{
			"./app.sh", "./app.sh 2>&1 | tail -1", "./app.sh && echo loaded", "./app.sh && echo OK", "{ grep x f; ./app.sh; }", "for n in 1 2; do ./app.sh; done",
		} {
			for _, expect := range []string{"contains invalid rows: 0", "matches ^invalid"} {
				if j := checktest.Judge(t, parse(t, command+"\n# expect: "+expect), project); j.Verdict != check.Fail {
					t.Errorf("%s with %q gets %+v", command, expect, j)
				}
			}
		}
		if j := checktest.Judge(t, parse(t, "./app.sh\n# expect: contains invalid\n# expect: exit 1"), project); !checktest.Passes(j) {
			t.Errorf("an expected status gets %+v", j)
		}
	}
}
