package check

import (
	"testing"

	"lead/internal/check/shell"
)

// FuzzParse checks that whatever Parse accepts is still shell once its probes
// are in, and that it cannot pass without having run. It runs nothing.
func FuzzParse(f *testing.F) {
	for _, seed := range []string{
		"go test ./cart\ngrep -rn x cart/\n# expect: no matches",
		"grep -c x a b\n# expect: >= 1 each\n./app; echo $?\n# expect: exit 2",
		"for f in a b; do\n  ! grep -q x $f && echo OK || echo FAIL # expect 0\ndone",
		"cat <<EOF | wc -l; n=$(ls `pwd`)\n$(date)\nEOF\ntest ${PIPESTATUS[0]} = 0",
		"f() { case $1 in a) time x;; esac; }\nif f a 2>/dev/null; then diff <(a) b; fi &",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, source string) {
		script, err := Parse(source)
		if err != nil {
			return
		}
		script.Flaws()
		script.Programs()
		script.Paths()
		for i, code := range script.plan().code {
			if !shell.StandsAlone(code) {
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
