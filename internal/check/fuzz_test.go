package check

import (
	"strings"
	"testing"
)

// FuzzParse checks that whatever Parse accepts is still shell once its probes
// are in, and that it cannot pass without having run. It runs nothing.
func FuzzParse(f *testing.F) {
	for _, seed := range []string{
		"go test ./cart\ngrep -rn x cart/\n# expect: no matches",
		"$ grep -c x a b\na:1\nb:2\n$ ./app; echo $?\n2",
		"for f in a b; do\n  ! grep -q x $f && echo OK || echo FAIL # expect 0\ndone",
		"cat <<EOF | wc -l; n=$(ls `pwd`)\n$(date)\nEOF\ntest ${PIPESTATUS[0]} = 0",
		"f() { case $1 in a) time x;; esac; }\nif f a 2>/dev/null; then diff <(a) b; fi &",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, source string) {
		Runnable(source)
		FromTableCell(source)
		script, err := Parse(source)
		if err != nil {
			return
		}
		script.Flaws()
		script.Programs()
		script.Paths()
		for i, code := range script.plan().code {
			if !standsAlone(code) {
				t.Errorf("%q became %q", script.Statements[i].Text, code)
			}
		}
		seen := make([]Observation, len(script.Statements))
		if script.Judge(seen).Verdict == Pass {
			t.Error("it passes without having run")
		}
		for i := range seen {
			seen[i] = Observation{Ran: true, Exit: 1, Pipe: []int{2, 1}, Stdout: source, Stderr: source}
		}
		script.Judge(seen)
	})
}

// FuzzExpecting checks that a word which is not understood is never ignored.
func FuzzExpecting(f *testing.F) {
	for _, seed := range []string{"→ ≥ 1 match (was 0)", "baseline 3 → `0`", "종료 코드 0, 2개 이상", "contains `a` and \"b\"", "PASS — all of it"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, prose string) {
		for _, source := range []string{"grep -c x f", "grep x f", "./app; echo rc=$?", "go test -cover ."} {
			script, err := Parse(source)
			if err != nil {
				t.Fatal(err)
			}
			shown, odd := script, script
			shown.ExpectingOutput(prose)
			script.Expecting(prose)
			if odd.Expecting("xyzzy " + prose); odd.Mechanical() {
				t.Errorf("%q with an unknown word before %q is mechanical", source, prose)
			}
			for _, st := range script.Statements {
				if strings.TrimSpace(st.Expected()) == "" {
					t.Errorf("%q expects nothing of %q", prose, st.Text)
				}
			}
		}
	})
}
