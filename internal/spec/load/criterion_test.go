package load_test

import (
	"fmt"
	"strings"
	"testing"

	"lead/internal/check"
	"lead/internal/spec"
)

func idOf(c spec.Criterion) string { return c.ID }

func TestCriterionLayouts(t *testing.T) {
	for name, c := range map[string]struct{ acceptance, want string }{
		"headings":   {"## AC-CART-001 — a\n### §D.1 AC-CART-002 [MUST]\n#### ✅ AC-CART-003: c\n### Scenario AC-CART-004: d\nx", "AC-CART-001 AC-CART-002 AC-CART-003 AC-CART-004"},
		"shapes":     {"### AC1 a\n### AC-1.2 b\n### AC-V3R2-X-001-02 c\n### AC-CART-A1 d\n### AC-X-001 e\n### AC-X-001a f\n### ac-x-002 g", "AC1 AC-1.2 AC-V3R2-X-001-02 AC-CART-A1 AC-X-001 AC-X-001a AC-X-002"},
		"rows":       {"| # | AC | What |\n|-|-|-|\n| 1 | **AC-1** | a |\n| 2 | ´AC-2´ (new) | b |", "AC-1 AC-2"},
		"items":      {"- **AC-1 (REQ-2)**: a\n- [ ] AC-2: b\n1. AC-3 — c", "AC-1 AC-2 AC-3"},
		"children":   {"- AC-X-01: Given a\n  - AC-X-01.a: When b\n    - AC-X-01.a.i: Then c", "AC-X-01 AC-X-01.a AC-X-01.a.i"},
		"paragraphs": {"**AC-1 — a**\ntext\n**AC-2** — b\n\nAC-3: c", "AC-1 AC-2 AC-3"},
		"groups":     {"## AC-1: a\n### AC-1.1: b\nx\n### AC-1.2: c\nx", "AC-1.1 AC-1.2"},
		"merged":     {"| AC | S |\n|-|-|\n| AC-003 | MUST |\n| AC-CART-004 | MUST |\n\n### AC-CART-003 a\nx", "AC-CART-003 AC-CART-004"},
		"mentions": {"### AC-X-001 a\n- AC-OTHER-009: of another SPEC\n\nAC-X-007 is gone.\n### ~~AC-X-002~~\n´´´\n### AC-X-003\n´´´\n<!-- ### AC-X-004 -->\n" +
			"## Definition of Done\n- [ ] AC-001 passes\n- AC-X-001..005: green\n- AC-Y-001: still holds", "AC-X-001"},
		"html":       {"<details>\n### AC-1 a\n</details>", "AC-1"},
		"scenarios":  {"### Scenario 1: a\n## 시나리오 2: b\n**Scenario 3: c**", "Scenario-1 Scenario-2 Scenario-3"},
		"renumbered": {"## A\n### Scenario 1: a\n## B\n### Scenario 1: b", "Scenario-1 Scenario-1-2"},
		"other ids":  {"### GWT-1: a\n### ACC-001: b", "GWT-1 ACC-001"},
		"cited":      {"### Scenario 1 — a (AC-1)\nx\n### Scenario 2 — b (AC-2)\nx", "AC-1 AC-2"},
		"no ids":     {"## Adds\n**Then** it is there\n## Notes\ntext\n## Caps\n" + bash("go test ./cart"), "AC-1 AC-2"},
		"prose":      {"It should work well.", ""},
	} {
		t.Run(name, func(t *testing.T) {
			equal(t, strings.ReplaceAll(each(moai("", c.acceptance).read(t, specID).Criteria, idOf), " ; ", " "), c.want)
		})
	}
}

func TestAcceptanceFileWinsOverSpecFile(t *testing.T) {
	project := files{specFolder + "spec.md": "## Acceptance\n- AC-1: a\n- AC-2: b"}
	equal(t, each(project.read(t, specID).Criteria, idOf), "AC-1 ; AC-2")

	project[specFolder+"acceptance.md"] = "### AC-001 a"
	s := project.read(t, specID)
	equal(t, each(s.Criteria, idOf), "AC-001")
	equal(t, strings.Contains(fmt.Sprint(s.Warnings), "AC-2 will not be checked"), true)
}

func TestWhereTheCommandAndItsResultAre(t *testing.T) {
	const none = "AC-1 mechanical: grep -rn old src ⇒ no matches"
	const test = "AC-1 mechanical: go test ./cart"
	const head = "### AC-1 — a\n"
	for name, c := range map[string]struct{ acceptance, want string }{
		"canonical":          {head + "It must be gone.\n" + bash("go test ./cart\ngrep -rn old src\n# expect: no matches"), test + ", grep -rn old src ⇒ no matches"},
		"unlabelled fence":   {head + "´´´\n$ go test ./cart\n´´´", test},
		"label below":        {head + bash("grep -rn old src") + "**Expected**: no matches\n---", none},
		"korean label":       {head + bash("grep -rn old src") + "- **baseline**: ´3´\n- **기대**: 0건", none},
		"sentence below":     {head + bash("grep -c x f") + "Should print at least 2.", "AC-1 mechanical: grep -c x f ⇒ prints a number >= 2"},
		"output fence":       {head + bash("./cart total") + "Expected output:\n´´´\nin sync\n´´´", "AC-1 mechanical: ./cart total ⇒ " + check.Expectation{Kind: check.Output, Text: "in sync"}.String()},
		"verify label":       {head + "**Verify**: ´grep -rn old\nsrc´ → no matches", none},
		"two commands":       {head + "- Verification: ´go test ./cart´ AND ´grep -rn old src´ → no matches.", test + ", grep -rn old src ⇒ no matches"},
		"nested commands":    {head + "- **Verification**:\n  - ´go test ./cart´;\n  - ´grep -rn old src´ → no matches", test + ", grep -rn old src ⇒ no matches"},
		"own program":        {head + "Verify: ´cart add eleven´ exits 1", "AC-1 mechanical: cart add eleven ⇒ exit 1"},
		"when and then":      {"- AC-1: Given the tree, When ´grep -rn old src´ is run, Then no matches", none},
		"sub-headings":       {"## AC-1 a\n### When\n- ´grep -rn old src´\n### Then\n- no matches", none},
		"two-column table":   {head + "| | |\n|-|-|\n| **When** | ´grep -rn old src´ |\n| **Then** | no matches |", none},
		"then above a grep":  {head + "**Then** no matches\n" + bash("grep -rn old src"), none},
		"then above a test":  {head + "**Then** the program exits 2\n" + bash("go test ./cart"), test},
		"columns":            {"| AC | Expected | Baseline | 검증 명령 |\n|-|-|-|-|\n| AC-1 | no matches | 3 | ´grep -rn old src´ |", none},
		"pipes in a cell":    {"| AC | Command |\n|-|-|\n| AC-1 | ´grep 'a\\|b' f \\| grep -E 'c\\|d' | wc -l´ → 0 |", "AC-1 mechanical: grep 'a\\|b' f | grep -E 'c|d' | wc -l ⇒ prints 0"},
		"row and body":       {"| AC | Verify |\n|-|-|\n| AC-1 | ´go test ./cart´ |\n\n" + head + bash("go test ./cart"), test},
		"fence after item":   {"- AC-1: a\n\n" + bash("grep -rn old src") + "\nExpected: no matches\n\n- AC-2: b", none + " ; AC-2 unbound"},
		"shared fence":       {"- AC-1: a\n- AC-2: b\n## Commands\n" + bash("# AC-1 — a\ngo test ./cart\n\n# AC-2\ngo vet ./..."), test + " ; AC-2 mechanical: go vet ./..."},
		"named command":      {"| AC | Check |\n|-|-|\n| AC-1 | Run **CMD-008** → no matches |\n## Commands\n" + bash("# CMD-008 — x\ngrep -rn old src\n# CMD-009\nfalse"), none},
		"shared variable":    {"Below, ´D=src´.\n" + head + bash("test -d $D/a"), "AC-1 mechanical: D=src, test -d $D/a"},
		"publishing":         {head + bash("go test ./cart\ngit push origin main\n# expect: exit 1"), test},
		"bold title":         {"**AC-1 — The old name is gone**\n´grep -rn old src´ → no matches", none},
		"output of":          {head + "Verify: the output of ´grep -rn old src´ has no matches", none},
		"in the expectation": {head + "**Pass criterion**: ´grep -rn old src´ → no matches", none},
		"fallback":           {head + bash("go test ./cart") + "**Fallback check** (without Go):\n" + bash("./old.sh"), test},
		"path shorthand":     {"´CFG´ = ´src/config.go´\n" + head + bash("grep -q Cap CFG"), "AC-1 unbound"},
		"lower-case steps":   {"- AC-1: Given the tree, when ´grep -rn old src´ is run, then it must not return any matches.", none},
		"numbered steps":     {head + "1. Run ´grep -rn old src´.\n2. Expect no matches.", none},
		"glossed assertion":  {head + "Verify: ´test -e old´ — should be false", "AC-1 judged: test -e old ⇒ ?"},
		"in brackets":        {"- AC-1: Tests pass (´go test ./cart´).", test},
		"glossed test":       {"- AC-1 (REQ-1): verify: ´go test ./cart´ — the eleventh item is refused.", test},
		"unread then":        {head + "**Then** only the new handler is listed\n" + bash("grep -n Handler f"), "AC-1 judged: grep -n Handler f ⇒ ?"},
		"uncovered sibling":  {head + "- ´go test ./cart´ passes\n- the page shows the cap", "AC-1 judged: go test ./cart ⇒ succeeds"},
		"uncovered lead":     {"- AC-1: the page shows the cap and ´go test ./cart´ passes", "AC-1 judged: go test ./cart ⇒ succeeds"},
		"uncovered and":      {"- AC-1: Then the cap is shown\n  **And** ´go test ./cart´ passes", "AC-1 judged: go test ./cart ⇒ succeeds"},
		"one placeholder":    {head + bash("go test ./cart\ngit diff <base>..HEAD\n# expect: empty"), "AC-1 judged: go test ./cart"},
		"one broken fence":   {head + bash("go test ./cart") + bash("if then ("), "AC-1 judged: go test ./cart"},
		"staged scenario":    {head + "**When** someone adds a file\n**And** ´./lint --all´ is run\n**Then** exit 1", "AC-1 judged: ./lint --all ⇒ ?"},
		"parted expectation": {"| AC | Command | Expected |\n|-|-|-|\n| AC-1 | ´grep -c a f´ + ´grep -c b f´ | 0 + 2 |", "AC-1 judged: grep -c a f ⇒ ?, grep -c b f ⇒ ?"},
		"placeholder":        {head + bash("cd <project>\nmake build"), "AC-1 unbound"},
		"gherkin":            {head + "´´´gherkin\nWhen ls -l\nThen ok\n´´´", "AC-1 unbound"},
		"comments only":      {head + bash("# look at it"), "AC-1 unbound"},
		"names":              {head + "Verify: ´TestAdd´, ´/moai run´, ´grep´", "AC-1 unbound"},
		"test input":         {"- AC-1: Given the user types ´rm -rf build´, When the user runs ´git push --force´, Then it is refused", "AC-1 unbound"},
		"input fence":        {head + "**Given** this script:\n" + bash("rm -rf build") + "**Then** it is refused", "AC-1 unbound"},
		"spoken of":          {"- AC-1: The README mentions ´make build´ and works without running ´go vet ./...´", "AC-1 unbound"},
	} {
		t.Run(name, func(t *testing.T) { equal(t, each(moai("", c.acceptance).read(t, specID).Criteria, checks), c.want) })
	}
}

func TestProseAroundACommandThatExpectsNothing(t *testing.T) {
	for _, c := range []struct{ title, above, command, below, want string }{
		{"The eleventh is refused", "It exits 1.\n", "go test ./cart", "The cart must stay as it was.", "mechanical: go test ./cart"},
		{"The eleventh is refused", "**Then** it prints ´full´\n", "sh scripts/check-cap.sh", "", "mechanical: sh scripts/check-cap.sh"},
		{"The eleventh is refused", "", "./cap.sh 11", "", "mechanical: ./cap.sh 11"},
		{"The cap is in the manual, with no exceptions", "", "grep -n MaxItems docs", "", "mechanical: grep -n MaxItems docs"},
		{"It says that there is no limit", "", "grep 'no limit' docs", "", "mechanical: grep 'no limit' docs"},
		{"No TODO is left", "", "! grep -r TODO src", "", "mechanical: ! grep -r TODO src"},
		{"A total is printed", "Nothing is refused, not even 0.\n", "./cart total", "", "mechanical: ./cart total"},
		{"Total", "The count printed must be three.\n", "./cart total", "", "mechanical: ./cart total ⇒ prints 3"},
		{"Coverage is at least 85%", "", "go test -cover .", "", "mechanical: go test -cover . ⇒ prints a number >= 85"},
		{"No TODOs are left", "", "grep -r TODO src", "", "judged: grep -r TODO src ⇒ ?"},
		{"The legacy cart is gone", "", "grep -q legacyCart f", "", "judged: grep -q legacyCart f ⇒ ?"},
		{"TODO가 없다", "", "grep -r TODO src", "", "judged: grep -r TODO src ⇒ ?"},
		{"The eleventh is refused", "", "./cart add 11", "", "judged: ./cart add 11 ⇒ ?"},
		{"The version is printed as ´v2´ by default", "", "./cart version", "", "judged: ./cart version ⇒ ?"},
		{"Bad input", "**Then** it exits 2\n", "./cart check bad.json", "", "mechanical: ./cart check bad.json ⇒ exit 2"},
		{"Bad input", "**Then** it exits 2\n", "make && ./cart bad", "", "mechanical: make && ./cart bad ⇒ exit 2"},
		{"old.py is deleted", "", "ls src/old.py", "", "judged: ls src/old.py ⇒ ?"},
		{"Tidy", "**Then** the file no longer exists\n", "test -e old.py", "", "judged: test -e old.py ⇒ ?"},
		{"The manual exists, with no gaps", "", "test -f docs/manual.md", "", "mechanical: test -f docs/manual.md"},
		{"Tidy", "", "test -e old.py", "This should be false.", "judged: test -e old.py ⇒ ?"},
		{"The linter is silent", "", "./cart lint", "", "judged: ./cart lint ⇒ ?"},
		{"Greeting", "", "./cart hello", "hello world", "judged: ./cart hello ⇒ ?"},
		{"The suite is green", "", "go test -cover .", "", "mechanical: go test -cover . ⇒ succeeds"},
		{"Coverage does not drop", "", "go test -cover .", "", "judged: go test -cover . ⇒ ?"},
		{"Tests", "", "go test ./cart", "The output must name every case.", "judged: go test ./cart ⇒ ?"},
	} {
		s := moai("", "### AC-1 — "+c.title+"\n"+c.above+bash(c.command)+c.below).read(t, specID)
		equal(t, each(s.Criteria, checks), "AC-1 "+c.want)
	}
}

func TestCommandsKnowTheirLine(t *testing.T) {
	s := moai("", "---\nid: x\n---\n### AC-1 a\n"+bash("\ngo vet ./...")+"- a\n  b\n  Verify: ´go test ./a´\n").read(t, specID)
	c := s.Criteria[0]
	equal(t, fmt.Sprint(c.At.Line, c.Where(0, c.Scripts[0].Statements[0].Line).Line, c.Where(1, 1).Line), "4 7 11")
}

func TestTiming(t *testing.T) {
	for acceptance, want := range map[string]string{
		"### AC-1 — The new tests fail at M1":                         "once M1",
		"### AC-1 (M1 only) — The stub is there":                      "once M1",
		"| AC | 검증 |\n|-|-|\n| AC-1 (RED) | M1 시점: 가드가 모두 FAIL |":     "once M1",
		"### AC-1 — a\nHolds: once\nMilestone: M1":                    "once M1",
		"### AC-1 — The suite is green after each milestone":          "always M2",
		"## Gates for EVERY milestone\n### AC-1 — Builds":             "always M2",
		"### AC-1 — The tests fail at M1 and pass at M2":              "lasting M2",
		"### AC-1 (RED) — a\n" + bash("! go test ./cart"):             "once M2",
		"### AC-1 — After M1, the test fails if the cap is removed":   "lasting M2",
		"### AC-1 — No test fails at M1":                              "lasting M2",
		"### AC-1 — M1에서 테스트 실패 0건":                                   "lasting M2",
		"### AC-1 — The lamp is lit (RED) for a full cart":            "lasting M2",
		"### AC-1 — M1 only adds the parser":                          "lasting M2",
		"### AC-1 — a\nThe lock holds: once taken, it stays":          "lasting M2",
		"### AC-1 — After M1, a bad order fails":                      "lasting M2",
		"### AC-1 — The report lists each milestone of the timetable": "lasting M2",
	} {
		c := moai("### M1 a\n### M2 b", acceptance).read(t, specID).Criteria[0]
		if got := fmt.Sprint(c.Timing, " ", c.Milestone); got != want {
			t.Errorf("%q: got %s, want %s", acceptance, got, want)
		}
	}
}

func TestManual(t *testing.T) {
	for text, want := range map[string]bool{
		"The page looks right on a phone.":                               true,
		"**Verification**: manual":                                       true,
		"CI is green on the pull request.":                               true,
		"육안으로 확인한다.":                                                     true,
		bash("git push\ngh pr create --fill"):                            true,
		"When ´git push origin main´ runs, Then the hook refuses it":     false,
		"The page fits.\nManual: open /checkout in Safari and sign off":  true,
		"- **Manual**: open /checkout, and sign off if it is not broken": true,
		"The user manual: it has a page on carts":                        false,
		"manual: open the page on a phone":                               true,
		"It needs no manual verification.":                               false,
		"The bot answers \"looks good\".":                                false,
		"**Given** CI is green **Then** it merges":                       false,
		"The user manual describes ´(manual)´.":                          false,
		"It looks right.\n" + bash("go test ./ui"):                       false,
	} {
		if got := moai("", "### AC-1 a\n"+text).read(t, specID).Criteria[0].Manual; got != want {
			t.Errorf("%q: manual is %v", text, got)
		}
	}
}

func TestFingerprintFollowsOnlyTheDemands(t *testing.T) {
	const table = "| AC | What | Status |\n|-|-|-|\n| AC-1 | cap | TODO |\n\n"
	original := "---\nstatus: draft\n---\n" + table + "### AC-1 — Cap\n- [ ] ten at most\n" + bash("grep -c x f\n# expect: == 1")
	fingerprint := func(acceptance string) string { return moai("", acceptance).read(t, specID).Criteria[0].Fingerprint() }
	for _, c := range []struct {
		old, new string
		same     bool
	}{
		{"draft", "completed\nupdated: 2027-01-02", true}, {"[ ]", "[x]", true}, {"TODO", "PASS", true}, {"\n", "\r\n", true}, {"ten at", "ten\n  at", true},
		{"ten", "nine", false}, {"Cap", "Limit", false}, {"== 1", "== 2", false}, {"x f", "y f", false},
	} {
		if same := fingerprint(strings.ReplaceAll(original, c.old, c.new)) == fingerprint(original); same != c.same {
			t.Errorf("%q → %q: same fingerprint is %v", c.old, c.new, same)
		}
	}
}
