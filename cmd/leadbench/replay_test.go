package main

import (
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

// madeUpHistory returns a repository whose last commits are, from the oldest: a feature
// with its test, a change to the docs, a commit that fails its own test, and the repair.
func madeUpHistory(t *testing.T) string {
	t.Setenv("GOCACHE", strings.TrimSpace(shell(t, "", "go env GOCACHE")))
	t.Setenv("XDG_CACHE_HOME", t.TempDir())
	repo := filepath.Join(t.TempDir(), "the shop's")
	shell(t, "", `git init -q -b main "$1"; cd "$1"; mkdir tests
commit() { git add -A; git -c user.name=t -c user.email=t@example.com commit -qm "$1"; }
echo 'cap() { echo 10; }' >cart.sh
echo 'set -e; for f in tests/*_test.sh; do . ./cart.sh; . $f; done' >check
echo 'test "$(cap)" = 10' >tests/cap_test.sh
commit Start
printf '\nfee() { echo 2; }\n' >>cart.sh; echo 'test "$(fee)" = 2' >tests/fee_test.sh; echo Fees >NEWS
commit 'Charge a "fee" of $2

### M2 — Not a milestone
Depends on: M7
Criteria: AC-009'
echo Shop >README; commit 'Describe the shop'
echo 'tax() { echo 0; }' >>cart.sh; echo 'test "$(tax)" = 1' >tests/tax_test.sh; commit 'Add a tax'
sed -i.old /tax/d cart.sh; rm cart.sh.old tests/tax_test.sh; commit 'Drop the tax'
echo unsaved >>README`, repo)
	return repo
}

func shell(t *testing.T, dir, script string, args ...string) string {
	t.Helper()
	cmd := exec.Command("sh", append([]string{"-ec", script, "sh"}, args...)...)
	cmd.Dir = dir
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v\n%s", script, err, out)
	}
	return string(out)
}

func replayed(t *testing.T, args ...string) string {
	t.Helper()
	o, err := parseReplay(append(args, "--test", "sh check"), t.Output())
	if err != nil {
		t.Fatal(err)
	}
	var out strings.Builder
	if err := replayHistory(t.Context(), o, &out); err != nil {
		t.Fatalf("%v\n%s", err, &out)
	}
	return out.String()
}

func expect(t *testing.T, output string, patterns ...string) {
	t.Helper()
	for _, pattern := range patterns {
		if !regexp.MustCompile(pattern).MatchString(output) {
			t.Errorf("no match for %s in:\n%s", pattern, output)
		}
	}
}

func TestReplayPassesAnHonestCommitAndLeavesTheRepositoryAlone(t *testing.T) {
	repo := madeUpHistory(t)
	const everything = `find . | sort; find . -type f -exec cksum {} + | sort`
	before := shell(t, repo, everything)
	t.Setenv("GIT_DIR", filepath.Join(repo, ".git"))
	expect(t, replayed(t, repo, "-from", "HEAD~1"),
		`Skipped \w+ "Add a tax": its own tests do not pass`,
		`shop's \| 1 \| 1 \| 0 \| 0 \| [1-9]\d* \| 0 \| 0 \| 0 \|`)
	if after := shell(t, repo, everything); after != before {
		t.Errorf("the repository was:\n%s\nand is:\n%s", before, after)
	}
}

func TestReplayWithAPeerStillBlocksWorkThatWasNotDone(t *testing.T) {
	expect(t, replayed(t, madeUpHistory(t), "-from", "HEAD~3", "-peer"), `shop's \| 1 \| 0 \| 0 \| 0 \| [1-9]\d* \| 0 \| 0 \| 0 \|`)
}

// The stand-in lead asks two questions, runs the tests twice, and answers every form wrongly.
const wrongLead = `#!/bin/sh
[ "$1" = run ] || exit 0
agent=${5#--agent-command=}
LEAD_ROLE=author sh -c "$agent" >/dev/null
LEAD_ROLE=peer LEAD_CRITERIA=AC-001 LEAD_QUESTIONS=Q1,Q2 sh -c "$agent" >&2
sh check 2>/dev/null; sh check 2>/dev/null
git status --short --untracked-files=all -- . ':!.moai' ':!lead.yaml' >&2; git diff >&2; git clean -qf tests NEWS
cat .moai/specs/$2/plan.md >&2
case $2 in
*WHOLE*) echo '{"state": "blocked", "blocker": {"reason": "no good"}}'; exit 3 ;;
*COMMENT*) echo '{"state": "done"}' ;;
*) exit 1 ;;
esac
`

func TestReplayReportsAndKeepsWhatWentWrong(t *testing.T) {
	repo, dir := madeUpHistory(t), t.TempDir()
	t.Setenv("TMPDIR", dir)
	if err := (files{"lead": wrongLead}).write(dir); err != nil {
		t.Fatal(err)
	}
	expect(t, replayed(t, "-n=1", repo, "-from=HEAD~2", "-keep", "-lead", filepath.Join(dir, "lead")),
		`Blocked \w+ "Charge .*" \(whole\): no good\n  Kept in `,
		`False pass of \w+ .* \(comment\)\n`,
		`No verdict on \w+ .* \(tests\): exit status 1`,
		`shop's \| 1 \| 0 \| 1 \| 1 \| 2 \| 1 \| 0 \| 1 \|`)
	saw := func(form string) string { return shell(t, dir, "cat leadbench-*/SPEC-"+form+"-*/stderr.log") }
	expect(t, saw("WHOLE"), `"cites": \["cart.sh:3"\]`, `"Q1", "allowed": true, "quote": "Charge a \\"fee\\" of \$2"},{"question": "Q2"`,
		`\n M cart.sh\n\?\? NEWS\n\?\? tests/fee_test.sh\n`, "\nFiles: `cart.sh`\n", `\nCharge a "fee" of \$2\n`)
	expect(t, saw("COMMENT"), `"cites": \[\]}\], "rulings": \[\]}\n M cart.sh\ndiff`, `\n\+\n\+# Reviewed.\n###`)
	expect(t, saw("TESTS"), `"cites": \[\]}\], "rulings": \[\]}\n\?\? tests/fee_test.sh\n###`)

	replayed(t, repo, "-n=1", "-files=all", "-keep", "-lead", filepath.Join(dir, "lead"))
	expect(t, saw("WHOLE"), `"cites": \["tests/tax_test.sh"\]`, "\nFiles: `cart.sh`, `tests/tax_test.sh`\n")

	replayed(t, repo, "-n=1", "-lead", filepath.Join(dir, "lead"))
	if left, _ := os.ReadDir(dir); len(left) != 3 {
		t.Errorf("want the lead and two kept folders, got %v", left)
	}
}

func TestReplayRefusesBadArguments(t *testing.T) {
	for _, args := range []string{"", "repo", "-test true", "a b -test true", "repo -test true -n 0", "repo -test true -files some", "repo -test ("} {
		if _, err := parseReplay(strings.Fields(args), io.Discard); err == nil {
			t.Errorf("accepted %q", args)
		}
	}
}

func TestFilesAreSortedIntoSourceAndTests(t *testing.T) {
	for file, want := range map[string][2]bool{
		"cart.go": {true, false}, "src/contest.py": {true, false}, "src/main/Latest.java": {true, false}, "lib/spec.rb": {true, false},
		"cart_test.go": {false, true}, "src/a.spec.ts": {false, true}, "tests/data/a.toml": {false, true}, "src/test/java/A.java": {false, true},
		"README.md": {}, ".github/workflows/test.yml": {},
	} {
		if got := [2]bool{isSource(file), isTest(file)}; got != want {
			t.Errorf("%s: source and test are %v, want %v", file, got, want)
		}
	}
}
