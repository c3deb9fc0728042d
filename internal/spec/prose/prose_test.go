package prose_test

import (
	"encoding/json"
	"errors"
	"reflect"
	"slices"
	"strings"
	"testing"

	"lead/internal/check"
	"lead/internal/spec/prose"
	"lead/internal/testkit/checktest"
)

func TestParseRefusesWhatMustNotRun(t *testing.T) {
	for source, want := range map[string]error{
		"":                                          check.ErrNothingToRun,
		"# only a comment":                          check.ErrNothingToRun,
		"git diff <base>..HEAD":                     prose.ErrPlaceholder,
		"cat <new test file>":                       prose.ErrPlaceholder,
		"go test -run <가드명> ./cart":                 prose.ErrPlaceholder,
		"go test -run ... ./cart":                   prose.ErrPlaceholder,
		"ls specs/{id}/spec.md":                     prose.ErrPlaceholder,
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
		if _, err := prose.Parse(source); !errors.Is(err, want) {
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
	prose.Expect(&changed, "→ 0")
	if original.Mechanical() || !changed.Mechanical() {
		t.Errorf("original %+v, changed %+v", original, changed)
	}
}

func TestAnOutputBlockIsTheWholeOutput(t *testing.T) {
	script := parse(t, "cat f")
	prose.ExpectOutput(&script, "a  1\nb  2\n")
	if !checktest.Passes(checktest.Judge(t, script, f("a 1\nb 2\n"))) || checktest.Passes(checktest.Judge(t, script, f("a 1\nb 2\nc 3\n"))) {
		t.Errorf("misjudged by %+v", script.Statements)
	}
}

func TestRunnable(t *testing.T) {
	for _, span := range []string{
		"go test ./cart/", "grep -rn x .", "test -f a.go", "[ -f a.go ]", "! grep -q x f", "./check.sh", "make", "pytest", "npm test",
		"cd web && npm run build", "GOOS=linux go build ./...", "$ ls docs", "shop lint --strict", "shop list | grep -q x", "git status --porcelain",
	} {
		if !prose.Runnable(span) {
			t.Errorf("%q is not runnable", span)
		}
	}
	for _, span := range []string{
		"", "grep", "grep -E", "grep -c x", "wc -l", "go test", "go test -run", "diff -r", "git diff", "jq .name", "TestAddItem", "cart/limit.go", "./cart/...", "/moai run SPEC-1",
		"git diff <base>..HEAD", "exit 0", "status: done", "func Add(x int)", "type Cart struct", "x = 1", "rm -rf build", "no matches", "a | b", "make sure it works",
	} {
		if prose.Runnable(span) {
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
		if got := prose.FromTableCell(cell); got != want {
			t.Errorf("FromTableCell(%s) = %s, want %s", cell, got, want)
		}
	}
}

func BenchmarkParse(b *testing.B) {
	for b.Loop() {
		parse(b, "go test ./cart -run TestLimit\ngrep -rn 'unlimited' cart/ | wc -l\n# Expected: 0 (nothing is left)", "exit 0").Flaws()
	}
}

// FuzzExpecting checks that a word which is not understood is never ignored.
func FuzzExpecting(f *testing.F) {
	for _, seed := range []string{"→ ≥ 1 match (was 0)", "baseline 3 → `0`", "종료 코드 0, 2개 이상", "contains `a` and \"b\"", "PASS — all of it"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, words string) {
		for _, source := range []string{"grep -c x f", "grep x f", "./app; echo rc=$?", "go test -cover ."} {
			script, err := prose.Parse(source)
			if err != nil {
				t.Fatal(err)
			}
			shown, odd := script, script
			prose.ExpectOutput(&shown, words)
			prose.Expect(&script, words)
			if prose.Expect(&odd, "xyzzy "+words); odd.Mechanical() {
				t.Errorf("%q with an unknown word before %q is mechanical", source, words)
			}
			for _, st := range script.Statements {
				if strings.TrimSpace(st.Expected()) == "" {
					t.Errorf("%q expects nothing of %q", words, st.Text)
				}
			}
		}
	})
}

// FuzzParse checks that no span or fence makes a reader panic, or changes the user's text.
func FuzzParse(f *testing.F) {
	for _, seed := range []string{"$ grep -c x a b\na:1\n$ ./app; echo $?\n2", "grep -c x f == 0", "grep 'a\\|b' f \\| wc -l # → 2"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, source string) {
		prose.Runnable(source)
		prose.FromTableCell(source)
		want, _ := check.Normalize(source)
		if script, err := prose.Parse(source); err == nil && script.Source != want {
			t.Errorf("%q is kept as %q", source, script.Source)
		}
	})
}
