package check_test

import (
	"encoding/json"
	"errors"
	"reflect"
	"slices"
	"strings"
	"testing"

	"lead/internal/check"
)

func TestParseRefusesWhatMustNotRun(t *testing.T) {
	for source, want := range map[string]error{
		"":                                          check.ErrNothingToRun,
		"# only a comment":                          check.ErrNothingToRun,
		"git diff <base>..HEAD":                     check.ErrPlaceholder,
		"cat <new test file>":                       check.ErrPlaceholder,
		"go test -run <가드명> ./cart":                 check.ErrPlaceholder,
		"go test -run ... ./cart":                   check.ErrPlaceholder,
		"ls specs/{id}/spec.md":                     check.ErrPlaceholder,
		"grep 'x f":                                 check.ErrNotShell,
		"cat <<EOF\nnever closed":                   check.ErrNotShell,
		"Given an empty cart":                       check.ErrNotShell,
		"echo x && (위 명령 참조)":                       check.ErrNotShell,
		strings.Repeat("true\n", 501):               check.ErrTooLarge,
		strings.Repeat("x", 70_000):                 check.ErrTooLarge,
		"{ " + strings.Repeat("true; ", 2001) + "}": check.ErrTooLarge,
		"grep '<div>' f":                            nil,
		"sort <in >out":                             nil,
		"./app <in 2>err":                           nil,
		"go test ./...":                             nil,
		"find . -exec cat {} + # <note>":            nil,
		"cat <<EOF\n<html>\nEOF":                    nil,
	} {
		if _, err := check.Parse(source); !errors.Is(err, want) {
			t.Errorf("Parse(%.40q) = %v, want %v", source, err, want)
		}
	}
}

func TestStatementsKeepTheirLinesAndSayWhatIsExpected(t *testing.T) {
	script := parse(t, "\uFEFF# the limit\r\ngo test ./cart\r\n\r\ngrep -c x \\\r\n  a b  # ≥ 1 each\r\nls; find . -name x\r\n")
	type row struct {
		line           int
		text, expected string
	}
	var got []row
	for _, st := range script.Statements {
		got = append(got, row{st.Line, st.Text, st.Expected()})
	}
	want := []row{
		{2, "go test ./cart", "succeeds"},
		{4, "grep -c x \\\n  a b", "prints a number >= 1 for each"},
		{6, "ls", "succeeds"},
		{6, "find . -name x", "for a reader to judge: find succeeds whatever it prints"},
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %+v", got)
	}
}

func TestAScriptSurvivesJSON(t *testing.T) {
	script := parse(t, "./app.sh; echo $? # 2\ngrep -c x a b # >= 1 each\ncat f", "looks right")
	data, err := json.Marshal(script)
	if err != nil {
		t.Fatal(err)
	}
	var back check.Script
	if err := json.Unmarshal(data, &back); err != nil || back.Source != script.Source || !reflect.DeepEqual(back.Statements, script.Statements) {
		t.Errorf("got %+v, %v from %s", back, err, data)
	}
}

func TestExpectingLeavesCopiesAlone(t *testing.T) {
	original := parse(t, "grep -c x f")
	changed := original
	changed.Expecting("→ 0")
	if original.Mechanical() || !changed.Mechanical() {
		t.Errorf("original %+v, changed %+v", original, changed)
	}
}

func TestAnOutputBlockIsTheWholeOutput(t *testing.T) {
	script := parse(t, "cat f")
	script.ExpectingOutput("a  1\nb  2\n")
	if !passes(judge(t, script, f("a 1\nb 2\n"))) || passes(judge(t, script, f("a 1\nb 2\nc 3\n"))) {
		t.Errorf("misjudged by %+v", script.Statements)
	}
}

func TestRunnable(t *testing.T) {
	for _, span := range []string{
		"go test ./cart/", "grep -rn x .", "test -f a.go", "[ -f a.go ]", "! grep -q x f", "./check.sh", "make", "pytest", "npm test",
		"cd web && npm run build", "GOOS=linux go build ./...", "$ ls docs", "shop lint --strict", "shop list | grep -q x", "git status --porcelain",
	} {
		if !check.Runnable(span) {
			t.Errorf("%q is not runnable", span)
		}
	}
	for _, span := range []string{
		"", "grep", "grep -E", "grep -c x", "wc -l", "go test", "go test -run", "diff -r", "git diff", "jq .name", "TestAddItem", "cart/limit.go", "./cart/...", "/moai run SPEC-1",
		"git diff <base>..HEAD", "exit 0", "status: done", "func Add(x int)", "type Cart struct", "x = 1", "rm -rf build", "no matches", "a | b", "make sure it works",
	} {
		if check.Runnable(span) {
			t.Errorf("%q is runnable", span)
		}
	}
}

func TestTheThreeMeaningsOfABarInATableCell(t *testing.T) {
	for cell, want := range map[string]string{
		`grep x f \| wc -l`:                    `grep x f | wc -l`,
		`grep -q x f \|\| echo none`:           `grep -q x f || echo none`,
		`go test -run 'A\|B' .`:                `go test -run 'A|B' .`,
		`grep -rnE "a\|b" .`:                   `grep -rnE "a|b" .`,
		`grep -n 'a\|b' f \| grep -Ev 'c\|d'`:  `grep -n 'a\|b' f | grep -Ev 'c|d'`,
		`test "$(grep 'a\|b' f \| wc -l)" = 0`: `test "$(grep 'a\|b' f | wc -l)" = 0`,
		`grep 'a\\|b' f`:                       `grep 'a\|b' f`,
		`grep -c '^\| AC' f`:                   `grep -c '^| AC' f`,
		`grep -F 'a\|b' f`:                     `grep -F 'a|b' f`,
		`jq '.a \| length' f`:                  `jq '.a | length' f`,
		`grep 'a\|b' f | wc -l`:                `grep 'a\|b' f | wc -l`,
	} {
		if got := check.FromTableCell(cell); got != want {
			t.Errorf("FromTableCell(%s) = %s, want %s", cell, got, want)
		}
	}
}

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

func BenchmarkParse(b *testing.B) {
	for b.Loop() {
		parse(b, "go test ./cart -run TestLimit\ngrep -rn 'unlimited' cart/ | wc -l\n# Expected: 0 (nothing is left)", "exit 0").Flaws()
	}
}
