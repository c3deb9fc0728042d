package load_test

import (
	"maps"
	"strings"
	"testing"

	"lead/internal/spec"
)

func TestCommandsThatCouldNeverRunAsWritten(t *testing.T) {
	const plan = "### M1 — a\nFiles: ´shop/tax/rate.go´, ´notes.md´, ´lib/round.py´\n"
	around := files{
		"shop/cart/limit.go": "", "docs/notes.md": "", "docs/lib/a.md": "", "README.md": "", "docs/README.md": "",
		"node_modules/x/index.js": "", "tools/common.sh": "count_rows() { wc -l <$1; }",
	}
	for _, c := range []struct {
		criterion string
		kind      spec.Kind
		// want is the expectation of a mechanical criterion, or else part of why it is not.
		want string
	}{
		{"Verify: ´grep -c Max README.md == 0´", spec.Mechanical, "prints 0"},
		{"Verify: ´grep -c Max README.md >= 2´", spec.Mechanical, "prints a number >= 2"},
		{"Verify: ´grep Max README.md | wc -l > 1´", spec.Mechanical, "prints a number > 1"},
		{"Verify: ´grep -n Max README.md → no matches (it moved)´", spec.Mechanical, "no matches"},
		{bash("grep -c Max README.md ≥ 1"), spec.Mechanical, "prints a number >= 1"},
		{bash("grep -q 'n == 0 → stop' README.md"), spec.Mechanical, "succeeds"},
		{bash("test $(wc -l < README.md) == 0"), spec.Mechanical, "succeeds"},
		{"Verify: ´./calc 1 == 1´ exits 0", spec.Mechanical, "exit 0"},
		{"Verify: ´./shop count == 3´", spec.Unbound, "may be its result"},
		{bash("$(grep -c Max README.md) == 0"), spec.Unbound, "is not a command"},

		{"Verify: ´grep -c Max limit.go´ → 1", spec.Unbound, "short for shop/cart/limit.go"},
		{"Verify: ´grep -rn Max cart/´ → no matches", spec.Unbound, "short for shop/cart"},
		{"Verify: ´test -f tax/rate.go´", spec.Unbound, "short for shop/tax/rate.go"},
		{"Verify: ´grep -q Max notes.md´", spec.Mechanical, "succeeds"},
		{"Verify: ´grep -rq Max lib´", spec.Mechanical, "succeeds"},
		{"Verify: ´grep -q Max index.js´", spec.Mechanical, "succeeds"},
		{"Verify: ´test ! -f limit.go´", spec.Mechanical, "succeeds"},
		{"Verify: ´cd shop/cart && grep -q Max limit.go´", spec.Mechanical, "succeeds"},
		{"Verify: ´./gen.sh´ and ´grep -q Max limit.go´", spec.Mechanical, "succeeds\nsucceeds"},
		{bash("grep -q Max limit.go"), spec.Mechanical, "succeeds"},

		{"Verify: ´grep -c Max \"<new file>\"´ → 1", spec.Unbound, "placeholder: <new file>"},
		{bash("git diff --quiet '<start>..HEAD'"), spec.Unbound, "placeholder: <start>"},
		{bash("START='<commit before the work>'\ngit diff --quiet $START"), spec.Unbound, "placeholder: <commit before the work>"},
		{bash("go test -run '<TheTest>' ./shop"), spec.Unbound, "placeholder: <TheTest>"},
		{"Verify: ´grep -c 'func <oldName>' README.md´ → 0", spec.Mechanical, "prints 0"},
		{"Verify: ´grep -c 'Register(<module>' README.md´ → 1", spec.Judged, "<module> may be a placeholder; prints 1"},
		{"Verify: ´./shop show \"<order-id>\"´ exits 0", spec.Judged, "<order-id> may be a placeholder"},
		{"Verify: ´grep -c '<h1>' README.md´ → 1", spec.Mechanical, "prints 1"},
		{"Verify: ´grep -c '<version>' pom.xml´ → 1", spec.Mechanical, "prints 1"},
		{bash("grep -c '<name>' README.md\n# expect: == 1"), spec.Mechanical, "prints 1"},

		{"Verify: ´grep -n Max README.md´ → ´no matches´", spec.Mechanical, "no matches"},
		{"Verify: ´grep -n Max README.md´ prints \"(no output)\"", spec.Mechanical, "no matches"},
		{"Verify: ´grep -c Max README.md´ → \"0 matches\"", spec.Mechanical, "no matches"},
		{"Verify: ´grep -n Max README.md || echo none´ → empty output", spec.Mechanical, "no matches"},
		{bash("$ grep -n Max README.md | cut -d: -f1\nno matches"), spec.Mechanical, "no matches"},
		{"Verify: ´grep 'no matches' README.md´ → ´no matches´", spec.Mechanical, `contains "no matches"`},
		{"Verify: ´./shop find x´ prints ´No matches´", spec.Mechanical, `prints "No matches"`},
		{"Verify: ´./shop find x´ → ´no output´", spec.Judged, "no output"},

		{"Verify: ´count_rows orders´ → 3", spec.Unbound, "a function of tools/common.sh"},
	} {
		project := moai(plan, "### AC-1 — a\n"+c.criterion)
		maps.Copy(project, around)
		got := project.read(t, specID).Criteria[0]
		var said []string
		for _, script := range got.Scripts {
			said = append(said, script.Statements[0].Expected())
			if !strings.Contains(got.Text, script.Source) {
				t.Errorf("%s: the source became %q", c.criterion, script.Source)
			}
		}
		for _, omitted := range got.Omitted {
			said = append(said, omitted.Why)
		}
		if all := strings.Join(said, "\n"); got.Kind() != c.kind || !strings.Contains(all, c.want) || c.kind == spec.Mechanical && all != c.want {
			t.Errorf("%s: got %s, %q; want %s, %q", c.criterion, got.Kind(), all, c.kind, c.want)
		}
	}
}

func TestAFunctionOfAnotherFenceIsCarriedIntoTheCheck(t *testing.T) {
	s := moai("", "## Helpers\n"+bash("DOC=README.md\nrows() { grep \"^| $1\" $DOC; }\nhas_row() {\n  rows $1 | grep -q .\n}\ngrep() { true; }")+
		"### AC-1 — a\n"+bash("has_row total")).read(t, specID)
	c := s.Criteria[0]
	equal(t, c.Kind(), spec.Mechanical)
	equal(t, strings.Join(c.Scripts[0].Programs(), " "), "grep")
	equal(t, strings.HasPrefix(c.Scripts[0].Source, "DOC=README.md\n"), true)
	equal(t, c.Where(0, c.Scripts[0].Statements[3].Line).Line, 12)
}
