package prose_test

import (
	"testing"

	"lead/internal/check"
	"lead/internal/spec/prose"
	"lead/internal/testkit/checktest"
)

type tree = checktest.Tree

func parse(t testing.TB, source string, words ...string) check.Script {
	t.Helper()
	script, err := prose.Parse(source)
	if err != nil {
		t.Fatalf("Parse(%q): %v", source, err)
	}
	for _, w := range words {
		prose.Expect(&script, w)
	}
	return script
}

// form is one way to write a check, with a tree that meets it and some that do not.
type form struct {
	source, prose string
	right         tree
	wrong         []tree
}

func f(content string) tree   { return tree{"f": content} }
func app(body string) tree    { return tree{"app.sh": body} }
func goTool(body string) tree { return tree{"bin/go": body} }
func ab(a, b string) tree     { return tree{"a": a, "b": b} }

const (
	none  = "other\n"
	once  = "x\n"
	twice = "x\nx\n"
)

func absent(source, prose string) form  { return form{source, prose, f(none), []tree{f(once), {}}} }
func present(source, prose string) form { return form{source, prose, f(once), []tree{f(none), {}}} }
func two(source, prose string) form     { return form{source, prose, f(twice), []tree{f(once), {}}} }

func inBoth(source, prose string) form {
	return form{source, prose, ab(once, once), []tree{ab(none, once), ab(once, none), {"b": once}}}
}

func inNeither(source, prose string) form {
	return form{source, prose, ab(none, none), []tree{ab(once, none), ab(none, once), {"b": none}}}
}

func succeeds(source, prose string) form {
	return form{source, prose, app("exit 0"), []tree{app("exit 1"), {}}}
}

func refuses(source, prose string) form {
	return form{source, prose, app("echo no >&2; exit 2"), []tree{app("exit 0"), {}, app("no-such-tool"), app("kill -SEGV $$"), app("if then")}}
}

func testsPass(source, prose string) form {
	return form{source, prose, goTool("echo 'ok  cart 0.1s'"), []tree{goTool("echo 'ok  cart 0.1s'; echo 'FAIL shop'; exit 1")}}
}

func covers(source, prose string) form {
	report := func(a, b string) tree {
		return goTool("echo 'ok  a 0.1s coverage: " + a + "% of statements'; echo 'ok  b 0.2s coverage: " + b + "% of statements'")
	}
	return form{source, prose, report("85.0", "91.2"), []tree{report("84.9", "99.0"), goTool("echo ok")}}
}

func checkForms(t *testing.T, forms []form) {
	for _, form := range forms {
		t.Run(form.source+" "+form.prose, func(t *testing.T) {
			script := parse(t, form.source, form.prose)
			if !script.Mechanical() {
				t.Errorf("not mechanical: %+v", script.Statements)
			}
			if j := checktest.Judge(t, script, form.right); !checktest.Passes(j) {
				t.Errorf("the right tree gets %s: %s", j.Verdict, j.Reason)
			}
			for _, wrong := range form.wrong {
				if j := checktest.Judge(t, script, wrong); checktest.Passes(j) || j.Reason == "" {
					t.Errorf("the wrong tree %q gets %s, with the reason %q", wrong, j.Verdict, j.Reason)
				}
			}
		})
	}
}

func TestCanonicalForms(t *testing.T) {
	checkForms(t, []form{
		succeeds("./app.sh", ""),
		succeeds("x=1\ncd .\necho start $x\ntrue\nsleep 0\n./app.sh", ""),
		succeeds("./app.sh\ntrue", ""),
		present("grep -q x f", ""),
		{"test -f f", "", f(""), []tree{{}}},
		refuses("./app.sh\n# expect: exit 2", ""),
		absent("grep -n x f\n# expect: no matches", ""),
		absent("grep -q x f # expect: no matches", ""),
		absent("grep -c x f\n# expect: no matches", ""),
		absent("grep x f | wc -l\n# expect: == 0", ""),
		absent("grep x f\r\n# Expect: empty\r\n", ""),
		absent("grep -c x f\n# expect: < 1", ""),
		absent("grep -c x f\n# expect: <= 0", ""),
		present("grep -c x f\n# expect: != 0", ""),
		present("grep -n x f\n# expect: >= 1", ""),
		two("grep -c x f\n# expect: >= 2", ""),
		two("wc -l f\n# expect: > 1", ""),
		two("wc -l < f\n# expect: == 2", ""),
		present("cat f\n# expect: contains x", ""),
		{"./app.sh\n# expect: empty", "", app("true"), []tree{app("echo x"), app("echo x >&2"), app("exit 1"), {}}},
		{"./app.sh\n# expect: == 3", "", app("echo 3"), []tree{app("echo 13"), app("echo 3; exit 1"), app("true"), app("echo 1; echo 2")}},
		{"./app.sh\n# expect: contains a b", "", app(`printf 'x \033[1ma\033[0m b'`), []tree{app("echo ab"), app("echo a b; exit 1")}},
		{"./app.sh\n# expect: matches ^v[0-9]+$", "", app("echo hi; echo v12"), []tree{app("echo v12x")}},
		{"./app.sh\n# expect: exit 1\n# expect: contains full", "", app("echo full >&2; exit 1"), []tree{app("exit 1"), app("echo full")}},
		{"./app.sh 2>&1\n# expect: contains usage:\n# expect: exit 2", "", app("echo usage: app; exit 2"), []tree{app("exit 2")}},
		{"grep -q x a\ngrep x b\n# expect: no matches", "", ab(once, none), []tree{ab(none, none), ab(once, once)}},
		{"grep x f\n# expect: no matches", "", f(none), []tree{f("x\x00\n")}},
		covers("go test -cover ./...\n# expect: >= 85", ""),
	})
}

func TestCommentsInEnglishAndKorean(t *testing.T) {
	checkForms(t, []form{
		absent("grep -n x f\n# Expected: zero matches (no reference remains)", ""),
		absent("grep -n x f\n# Expected: no output", ""),
		absent("grep -n x f   # expect 0", ""),
		absent("grep -n x f   # → 0건", ""),
		absent("grep -n x f   # should be empty", ""),
		absent("grep -n x f\n# 기대: 출력 없음", ""),
		absent("grep -n x f\n# 기대: 빈 출력", ""),
		absent("grep -n x f\n# Expected: exit 1 (no matches)", ""),
		absent("# Expected: no matches\ngrep -n x f", ""),
		absent("grep -c x f  # the old name is gone (expect 0)", ""),
		absent("grep -c x f  # baseline 3 → 0", ""),
		present("grep -c x f  # ≥ 1", ""),
		present("grep -c x f\n# >= 1\ntrue", ""),
		present("grep -n x f\n# Expected: at least one match", ""),
		present("grep -c x f  # expect ≥1 (was 0)", ""),
		two("grep -c x f  # 2개 이상", ""),
		two("grep -c x f\n# EXPECT: 2", ""),
		two("grep -n x f\n# Expected: exactly two matches", ""),
		two("cat f\n# Expected output:\n# x\n# x", ""),
		inBoth("grep -c x a b\n# Expected: >= 1 each", ""),
		inBoth("grep -c x a\ngrep -c x b\n# Expected: both >= 1", ""),
		inNeither("grep -c x a b # expect 0", ""),
		succeeds("./app.sh  # 종료 코드 0", ""),
		refuses("./app.sh\n# Expected: exits non-zero", ""),
		refuses("./app.sh\n# Expected exit code: 2", ""),
		testsPass("go test ./...\n# Expected: all green", ""),
		covers("go test -cover ./...  # ≥ 85%", ""),
	})
}

func TestProseOutsideTheScript(t *testing.T) {
	checkForms(t, []form{
		absent("grep -n x f", "returns no matches."),
		absent("grep -n x f", "→ **0 hits**"),
		absent("grep -c x f", "returns `0`"),
		absent("grep -n x f", "**Then** the output is empty"),
		absent("grep -n x f", "결과가 0건이어야 한다"),
		present("grep -c x f", "baseline 0 → ≥1"),
		present("grep -c x f", "0 → 1"),
		present("grep -c x f", "(≥1)"),
		present("grep -q x f", "→ ≥ 1 match"),
		present("grep -n x f", "1건 이상"),
		two("grep -c x f", "→ 2 or more"),
		two("grep -c x f", "2+"),
		two("grep x f | head", "returns 2 lines"),
		inBoth("grep -q x a; grep -q x b", "both exit 0"),
		{"grep -c x a b", "≥ 2 in total", ab(twice, none), []tree{ab(once, none)}},
		{"grep -rc x .", "≥ 1", ab(once, none), []tree{ab(none, none)}},
		{"diff a b", "shows no differences", ab(once, once), []tree{ab(once, none), {}}},
		{"cmp -s a b", "identical", ab(once, once), []tree{ab(once, none)}},
		{"find d -name '*.bak'", "→ empty", tree{"d/a": ""}, []tree{{"d/a.bak": ""}, {}}},
		{"ls *.bak 2>/dev/null | wc -l", "= 0", f(""), []tree{{"a.bak": ""}}},
		{"ls d | wc -l", "≤ 1", tree{"d/a": ""}, []tree{{"d/a": "", "d/b": ""}, {}}},
		{"ls f 2>&1", `→ "No such file or directory"`, tree{}, []tree{f("")}},
		{"./app.sh", "Expected output: `in sync`", app("echo in sync"), []tree{app("echo not in sync"), app("true")}},
		{"./app.sh", "prints `5`", app("echo 5"), []tree{app("echo 15")}},
		{"./app.sh", "contains `a` and `b`, does not contain `c`", app("echo a b"), []tree{app("echo a"), app("echo a b c")}},
		{"./app.sh", "PASS", app("echo PASS"), []tree{app("echo FAIL: limit")}},
		{"go test -v -run TestA .", "`--- PASS: TestA`", goTool("echo '--- PASS: TestA (0.00s)'"), []tree{goTool("echo '--- PASS: TestAB (0.00s)'")}},
		{"./app.sh", "exits 1 with `cart is full` on stderr", app("echo cart is full >&2; exit 1"), []tree{app("exit 1"), app("echo cart is full")}},
		{"./app.sh", "prints exactly `a`", app("echo a"), []tree{app("echo a; echo b")}},
		{"./app.sh", "≤ 1,000", app("echo 999"), []tree{app("echo 1001")}},
		present("grep -c x f", "≥ 1 (baseline 0 → 2)"),
		present("grep -c x f", "not 0"),
		present("grep x f", "is not empty"),
		present("grep -q x f && echo 1 || echo 0", "→ 1"),
		absent("grep x f", "결과 없음"),
		refuses("./app.sh", "must fail"),
		refuses("./app.sh", "종료 코드가 0이 아니다"),
		testsPass("go test -run TestA .", "--- PASS: TestA (0.00s)"),
		absent("grep x f\n# expect: no matches", "It passes."),
		two("grep -c x f", "Output equals exactly `2`"),
		{"cat f", "→ `[a]` (exactly 1)", f("[a]"), []tree{f("[a,b]")}},
		two("grep -c x f", "> 1 (i.e., ≥ 2)"),
		succeeds("./app.sh", "exit=0"),
		succeeds("./app.sh", "exit 0 +"),
		inBoth("grep -l x a b", "both files match"),
		refuses("./app.sh", "fails with exit code 2"),
		testsPass("go test ./...", "통과"),
		testsPass("go vet ./...", "reports no issues"),
		covers("go test -cover ./...", "커버리지 85% 이상"),
	})
}

func TestTranscripts(t *testing.T) {
	checkForms(t, []form{
		two("$ grep -c x f\n2", ""),
		absent("$ grep x f\n(no output)", ""),
		absent("$ grep -q x f; echo $?\n1", ""),
		two("$ cat \\\n>   f\nx\nx\n\n$ test -f f", ""),
		{"$ ./app.sh\nrm -rf f\n$ test -f f", "", tree{"app.sh": "echo rm -rf f", "f": ""}, []tree{{"app.sh": "true", "f": ""}}},
		testsPass("$ go test ./...\nok  \tcart\t0.31s", ""),
	})
}

func TestVerdictsSpokenByTheScript(t *testing.T) {
	checkForms(t, []form{
		present("grep -q x f && echo PASS || echo FAIL", ""),
		present("grep -q x f && echo OK", ""),
		present("grep -q x f && echo OK || echo MISSING", ""),
		present("grep -q x f && echo found || echo FAIL", ""),
		present("grep -q x f && echo 'OK: no FAIL here' || (cat f; exit 1)", ""),
		inBoth("for n in a b; do grep -q x $n && echo OK || echo MISSING; done", ""),
		present(`grep -q x f || echo "FAIL: no x"`, ""),
		present("grep -q x f && echo PASS || true", ""),
		present("grep -q x f || { echo 'no x'; exit 1; }", ""),
		present("grep -q x f && echo FOUND || echo MISSING\n# Expected: FOUND", ""),
		absent("grep -q x f && echo FAIL || echo PASS", ""),
		absent("grep -q x f && echo FAIL", ""),
		absent("grep x f 2>/dev/null || echo OK", ""),
		absent("grep x f || echo none\n# expect: no matches", ""),
		absent("if grep -q x f; then echo FAIL; else echo PASS; fi", ""),
		absent("if grep -q x f; then echo found; exit 1; fi", ""),
		two(`[[ $(grep -c x f) -lt 2 ]] && echo "FAIL: too few"`, ""),
		inBoth(`for n in a b; do grep -q x $n && echo "OK $n" || echo "FAIL $n"; done`, ""),
		inBoth(`for n in a b; do grep -q x $n && echo "OK $n"; done`, ""),
		inBoth("for n in a b; do grep -q x $n || echo \"lacks $n\"; done\n# expect: empty", ""),
		inBoth("has() { grep -q x $1 && echo PASS || echo FAIL; }\nhas a\nhas b", ""),
		{"./app.sh && echo PASS || echo FAIL", "", app("true"), []tree{app("echo PASS; exit 1")}},
		refuses("./app.sh && echo FAIL || echo PASS", ""),
	})
}

func TestAnErrorIsNotAnAbsence(t *testing.T) {
	checkForms(t, []form{
		absent("! grep -q x f", ""),
		absent("! grep -q x f 2>/dev/null", ""),
		absent("! cat f 2>/dev/null | grep -q x", ""),
		absent("cat f | grep -c x\n# expect: == 0", ""),
		absent("grep x f 2>/dev/null | wc -l\n# expect: == 0", ""),
		absent("grep x f 2>/dev/null || true\n# expect: empty", ""),
		absent("grep -c x f 2>/dev/null || echo 0\n# expect: == 0", ""),
		absent("grep x < f\n# expect: exit 1", ""),
		absent("grep -s x f", "exits non-zero"),
		absent(`test -z "$(grep x f 2>/dev/null)"`, ""),
		absent("test -z \"`grep x f`\"", ""),
		absent("test -z \"`grep 'x\\|y' f 2>/dev/null`\"", ""),
		absent("n=$(grep x f 2>&- | wc -l)\n[ $n -eq 0 ]", ""),
		absent("n=$(grep -c x f)\ntest \"$n\" -eq 0", ""),
		absent("count() { grep -c x \"$1\"; }\nn=$(count f)\n(( n == 0 ))", ""),
		absent("echo f | xargs grep x\n# expect: no matches", ""),
		absent("sh -c 'grep x f | wc -l'\n# expect: == 0", ""),
		absent("test -f f && grep x f\n# expect: no matches", ""),
		absent("while read -r l; do [ \"$l\" != x ]; done < <(cat f)", ""),
		{"cd d && grep -r x .\n# expect: no matches", "", tree{"d/f": none}, []tree{{}}},
		{"lint | grep -c x\n# expect: == 0", "", tree{"bin/lint": "true"}, []tree{{}, {"bin/lint": "exit 3"}}},
		{"sh app.sh 2>/dev/null\n# expect: exit 2", "", app("exit 2"), []tree{{}}},
		{"./app.sh in.json\n# expect: exit 1", "", tree{"app.sh": "cat $1; exit 1", "in.json": ""}, []tree{app("cat $1; exit 1")}},
		{"./app.sh missing.json\n# expect: exit 1", "", app("cat $1"), []tree{app("true")}},
		{"go build . && ./app.sh\n# expect: exit 1", "", tree{"bin/go": "true", "app.sh": "exit 1"}, []tree{{"bin/go": "exit 1", "app.sh": "exit 1"}}},
		{"go run . bad\n# expect: exit 1", "", goTool("echo 'exit status 1' >&2; exit 1"), []tree{goTool("echo './main.go:3:1: syntax error' >&2; exit 1")}},
		{"go run . bad\n# expect: exit 2", "", goTool("echo 'exit status 2' >&2; exit 1"), []tree{goTool("echo 'exit status 1' >&2; exit 1")}},
		refuses("! ./app.sh", ""),
		{
			"./app.sh\n# expect: exit 1", "", app("echo 'Traceback (most recent call last):\nFAILED (failures=1)' >&2; exit 1"),
			[]tree{app("echo 'Traceback (most recent call last):\nFAILED (errors=1)' >&2; exit 1")},
		},
		{"! sh -c ./app.sh 2>/dev/null", "", app("exit 1"), []tree{{}}},
		{"! ./app.sh >/dev/null 2>&1", "", app("exit 1"), []tree{app("echo 'panic: nil map' >&2; exit 2")}},
	})
}

func TestPipes(t *testing.T) {
	endless := app("exec yes x")
	// It prints more than a pipe holds, so a reader that stops early would end it.
	long := func(status string) tree { return goTool("seq -f 'ok %g' 50000 || exit; exit " + status) }
	checkForms(t, []form{
		testsPass("go test ./... 2>&1 | tail -1", ""),
		testsPass("go test ./... | tee log", ""),
		testsPass("go test ./... | grep -q ok", ""),
		{"go test ./... | grep -q ok", "", long("0"), []tree{long("1")}},
		{"go test ./... 2>&1 | cat | grep -q ok", "", long("0"), []tree{long("1")}},
		{"go test ./... | head -1", "", long("0"), []tree{long("1")}},
		testsPass("go test ./... | tail -5\n# expect: contains ok", ""),
		testsPass("out=$(go test ./... | cat)\ntest -n \"$out\"", ""),
		succeeds("./app.sh | tail -1", "exit 0"),
		refuses("./app.sh | tail -1\n# expect: exit 2", ""),
		{"./app.sh | head -1\n# expect: contains x", "", endless, []tree{app("echo x; exit 1")}},
		{"./app.sh | grep -q x", "", endless, []tree{app("echo y")}},
		{"set -o pipefail\n./app.sh | grep -q x", "", endless, []tree{app("echo x; exit 1")}},
		{"./app.sh 2>&1 | grep -q usage", "", app("echo usage >&2; exit 2"), []tree{app("exit 2")}},
		absent("set -euo pipefail\ngrep x f | wc -l\n# expect: == 0\ntrue", ""),
	})
}

func TestShellFeatures(t *testing.T) {
	checkForms(t, []form{
		inBoth("for n in a b; do grep -q x $n; done", ""),
		inBoth("for n in a b; do test -f $n && grep -q x $n; done", ""),
		inBoth("{ grep -q x a; grep -q x b; }", ""),
		inBoth("( grep -q x a\ngrep -q x b )", ""),
		inBoth("both() {\n  grep -q x a\n  grep -q x b\n}\nboth", ""),
		inBoth("printf 'a\\nb\\n' | while read -r n; do grep -q x $n; done", ""),
		inBoth("for n in a b; do grep -c x $n; done\n# expect: >= 1", ""),
		inBoth("for n in a b; do\n  grep -c x $n  # expect >= 1\ndone", ""),
		inBoth("set -e\ngrep -q x a\ngrep -q x b", ""),
		inBoth("set -x\ngrep -q x a\ncat b\n# expect: contains x", ""),
		inBoth("bad=0\nfor n in a b; do grep -q x $n || bad=1; done\nexit $bad", ""),
		inNeither("for n in a b; do ! grep -q x $n; done", ""),
		inNeither("for n in a b; do grep x $n; done\n# expect: no matches", ""),
		inNeither("set -e\ngrep x a\n# expect: no matches\ngrep x b\n# expect: no matches", ""),
		refuses("./app.sh\ntest $? -eq 2", ""),
		refuses("./app.sh; echo \"exit=$?\"  # Expected: exit=2", ""),
		refuses("./app.sh; echo $?\n# expect: == 2", ""),
		refuses("out=$(./app.sh)\nrc=$?\necho \"$out\"\n[ $rc -ne 0 ]", ""),
		refuses("./app.sh | cat\ntest ${PIPESTATUS[0]} -eq 2", ""),
		succeeds("./app.sh; echo $?", "exit 0"),
		succeeds("exec ./app.sh", ""),
		succeeds("no-such-shell app.sh || sh app.sh", ""),
		succeeds("test -d out || mkdir out\n./app.sh", ""),
		succeeds("stop() { grep -q x gone; true; }\ntrap stop EXIT\n./app.sh", ""),
		testsPass("go test $NOT_SET ./...", ""),
		absent("grep x f > found\ntest ! -s found", ""),
		two("n=$(grep -c x f)\necho \"found $n\"\n[ $n -ge 2 ]", ""),
		{"./app.sh\n# expect: contains apple\necho $?", "", app("echo apple"), []tree{app("echo apple; exit 1"), app("echo cannot add apple >&2; exit 1")}},
		succeeds("until grep -q up log; do echo up > log; sleep 0; done\n./app.sh", ""),
		succeeds("./app.sh &\nwait", ""),
		succeeds("./app.sh &\nwait $!", ""),
		succeeds("trap 'echo bye' EXIT\nexec >log 2>&1\nIFS=:\n./app.sh", ""),
		succeeds("read -r line || true\n./app.sh", ""),
		{"./app.sh\ntest -f f", "", tree{"app.sh": "cat", "f": ""}, []tree{app("cat")}},
		{"cd d\ntest -f f", "", tree{"d/f": ""}, []tree{f("")}},
		{"if test -f skip; then exit 0; fi\ntest -f f", "", f(""), []tree{{"skip": "", "f": ""}}},
		{". ./lib.sh\ntest -f f", "", tree{"lib.sh": "true", "f": ""}, []tree{{"lib.sh": "exit 0", "f": ""}}},
		present("cat > want <<'EOF'\nx\nEOF\ncmp want f", ""),
		present("cat > empty <<EOF\nEOF\ndiff - f <<EOF && echo PASS # it's the same\nx\nEOF", ""),
		present("shopt -s extglob\ngrep -q x @(f|g)", ""),
	})
}

func TestWhatCommandsCannotDecideIsLeftToAReader(t *testing.T) {
	for _, c := range [][2]string{
		{"grep x f | wc -l"}, {"grep -c x f"}, {"grep x f | head -3"}, {"./app.sh | tail -1"}, {"find . -name x"}, {"git diff --stat"},
		{"awk '/x/' f"}, {"wc -l f"}, {"cat f"}, {"go test -cover ./..."}, {"./app.sh || true"}, {"./app.sh || true", "exit 0"},
		{"./app.sh; echo $?"}, {"./app.sh\nrc=$?\necho $rc"}, {"grep -q x f && echo FOUND"}, {"grep x f || echo none"},
		{"n=$(grep -c x f)\necho $n"}, {"n=$(grep -c x f)"}, {"grep x f | grep -v y"}, {"grep -c x\n# expect: == 0"},
		{"if test -f f; then echo yes; else echo no; fi"}, {"for n in a b; do ./app.sh $n; done\n# expect: exit 1"},
		{"for n in a b; do grep -q x $n; done\n# expect: no matches"}, {"find . -name x > log\n# expect: empty"},
		{"# the old name is gone\ngrep -r x ."}, {"grep x a\ngrep x b\n# Expected: no matches"},
		{"./app.sh\n# Expected output: the new handler"}, {"grep x f # currently 3 matches"}, {"./app.sh\n# expect: the right thing"}, {"./app.sh\n# expect: matches ("},
		{"./app.sh\ntest -f out", "prints `done`"}, {"grep -n x f", "→ 0 hits. Baseline: it is on line 4."},
		{"grep x f", "returns 0"}, {"grep x f", "PASS"}, {"./app.sh", "returns 1"}, {"grep x f", "exit 0 (no matches)"},
		{"grep x f", "shows only the new handler"}, {"grep x f", "0 matches outside tests"}, {"grep -c x f", "1 (or more with plugins)"},
		{"grep -c x f", "baseline 3"}, {"grep -c x f", ">= 12 (at least 3 per section)"}, {"grep x a b", "both files match"},
		{"go test .", "green (including `TestA`)"}, {"grep -n x f", "≥1 (inside the loop)"}, {"grep x f # review each hit by hand"},
		{"grep -q error f && echo error handling is present"}, {"sh -c 'grep x f | wc -l'"}, {"curl -s localhost/health"},
		{"for n in a b; do grep -q x $n || continue; echo $n; done"}, {"for n in a b; do\n  grep -c x $n # expect >= 1\n  grep -c y $n # expect 0\ndone"},
		{"./app.sh || cat log\ntest -f f"}, {"n=$(grep -c x f)\necho $n\ntest -f f"},
		{"go test -v .\ngrep x f", "contains `PASS`"}, {"go test -cover . | grep coverage"}, {"grep -c x f", "-1"}, {"go test .", "`TestA`"}, {"go test .", "FAIL"}, {"grep -A3 x f", "2 matches"}, {"go test -cover .", "85%"}, {"./app.sh", "prints `id: <uuid>`"}, {"grep x f", "정의부만 남는다"},
	} {
		script := parse(t, c[0], c[1])
		if script.Mechanical() {
			t.Errorf("%q with %q is read as mechanical: %+v", c[0], c[1], script.Statements)
		}
	}
}

func TestAReaderIsNotAskedAboutABrokenRun(t *testing.T) {
	for _, form := range []form{
		{"grep x f", "shows only the new handler", f(none), []tree{{}}},
		{"./app.sh", "explains the limit", app("exit 1"), []tree{{}}},
		{"./app.sh", "exits 0 and explains the limit", app("true"), []tree{app("exit 1")}},
		testsPass("go test ./... | tail -3", "covers the new handler"),
		testsPass("go test ./... || true", ""),
		testsPass("go test ./...; echo $?", ""),
		succeeds("./app.sh | tail -1", ""),
		{"./app.sh", "prints `usage: app`", app("echo usage: app; exit 2"), []tree{app("exit 2"), app("echo usage: app; echo 'panic: nil' >&2; exit 2")}},
		{"./app.sh 2>&1 | head -1", "prints `error: full`", app("echo error: full; exit 1"), []tree{app("exit 1")}},
		{"./app.sh", "prints `cart is full`", app("echo cart is full >&2; exit 1"), []tree{app("echo cart is full; exit 1")}},
		{"go test .", "prints `ok shop/cart 0.31s`", goTool("printf 'ok\\tshop/cart\\t0.02s'"), []tree{goTool("exit 1")}},
		{"./app.sh", "prints `left ≤ 3`", app("echo left 2"), []tree{app("exit 1")}},
		{"$ ./app.sh; echo rc=$?\nready\nrc=0", "", app("echo ready"), []tree{{}}},
		{"diff a b && echo SAME", "no diff, prints `SAME`", ab(once, once), []tree{{}}},
		{"./app.sh", "prints `in sync`", app("echo status: in sync"), []tree{app("echo stale")}},
		{"grep -c x a b\n# expect: >= 1", "", ab(once, none), []tree{ab(none, none)}},
	} {
		script := parse(t, form.source, form.prose)
		if j := checktest.Judge(t, script, form.right); j.Verdict != check.Pass || !j.NeedsReading {
			t.Errorf("%q: a sound run gets %+v", form.source, j)
		}
		for _, wrong := range form.wrong {
			if j := checktest.Judge(t, script, wrong); j.Verdict != check.Fail {
				t.Errorf("%q: %q gets %+v", form.source, wrong, j)
			}
		}
	}
}

func TestWhatAProgramPrints(t *testing.T) {
	three := func(prose string) form {
		return form{"./app.sh n", prose, app("echo 3"), []tree{app("echo 13"), app("exit 3"), {}}}
	}
	checkForms(t, []form{
		three("→ 3"), three("gives `3`"), three("integer == 3"), three("실행 시 `3`을 출력한다"),
		refuses("./app.sh", "0이 아닌 종료 코드를 반환한다"),
		{"./app.sh", "lists `a` and `b`", app("echo a; echo b"), []tree{app("echo a")}},
		{"./app.sh", "coverage >= 85%", app("echo coverage: 91%"), []tree{app("echo coverage: 61%"), app("echo a 91% 61%")}},
		{"ls f", "`No such file or directory`", tree{}, []tree{f("")}},
		{"./app.sh\n# Expected output: in sync", "", app("echo in sync"), []tree{app("echo not in sync"), app("echo stale")}},
		{"./app.sh", "matches `^v[0-9]+$`", app("echo v12"), []tree{app("echo v12x")}},
		{"grep -c x f", "between 2 and 3", f(twice), []tree{f(once), f(twice + twice)}},
		two("grep -c x f\n# Before: 0\n# After: 2", ""),
		succeeds("./app.sh", "and confirm that it exits with status 0"),
		present("grep x f", "the grep returns at least one matching line"),
	})
}
