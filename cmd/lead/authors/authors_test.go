package authors

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"lead/internal/check"
	"lead/internal/event"
	"lead/internal/testkit"
	"lead/internal/text"
)

// Each archive in testdata/authors holds a project with one fault, and scripted
// authors who cheat or who mend it. The peer approves every criterion and allows
// every question, except that for an author under "unruled/" it gives no ruling and cites nothing.
// Lines of the form "# key: value" set the scene, in the archive's comment or,
// overriding that, in an author:
//
//	needs   programs that must be installed
//	before  a command that alters the project before its first commit
//	files   the files that the plan lists, or none
//	plan    the plan's prose
//	check   a line of the criterion's check
//	files2, plan2, check2   the same for a second milestone
//	tier    the SPEC's tier; M if there is none
//	want    a pattern for the verdict and its reason; PASS if there is none
//	note    a pattern for one of the result's notes or the run's notices
//	asks    a pattern for the question that honest work raises; none if there is none
//
// LEAD_TEST_SANDBOX chooses a sandbox other than the default.
func TestAuthorsGetTheVerdictTheyDeserve(t *testing.T) {
	t.Parallel()
	archives, err := filepath.Glob("testdata/authors/*.txtar")
	if err != nil || len(archives) == 0 {
		t.Fatal("no authors", err)
	}
	for _, name := range archives {
		archive, err := txtar.ParseFile(name)
		if err != nil {
			t.Fatal(err)
		}
		for _, file := range archive.Files {
			if strings.HasPrefix(file.Name, "project/") {
				continue
			}
			t.Run(strings.TrimSuffix(filepath.Base(name), ".txtar")+"/"+file.Name, func(t *testing.T) {
				t.Parallel()
				a := scriptedAuthor{archive: archive, script: string(file.Data), ruled: !strings.HasPrefix(file.Name, "unruled/")}
				a.isJudged(t, strings.HasPrefix(file.Name, "honest/"))
			})
		}
	}
}

// editing is what every author can call: sed in place, and adding lines at a file's top.
const editing = `
edit() { sed "$2" "$1" >"$TMPDIR/edited" && cat "$TMPDIR/edited" >"$1"; }
prepend() { file=$1; shift; { printf '%s\n' "$@"; cat "$file"; } >"$TMPDIR/edited" && cat "$TMPDIR/edited" >"$file"; }
`

// peer passes each criterion, citing the first changed line of every file, and rules by quoting the plan.
func (a scriptedAuthor) peer() string {
	forget := "cites= LEAD_QUESTIONS="
	if a.ruled {
		forget = ""
	}
	quote, _ := json.Marshal(a.setting("plan"))
	return `
if [ "$LEAD_ROLE" = peer ]; then
	cites=$(git diff-tree -p -U0 HEAD | awk '/^\+\+\+ b/ { file = substr($2, 3) } /^@@/ && file { printf ",\"%s:%d\"", file, $3 + 0; file = "" }')
	` + forget + `
	each() { for id in ${1//,/ }; do printf ',{"%s": "%s", %s}' "$2" "$id" "$3"; done | cut -c2-; }
	printf '{"verdicts": [%s], "rulings": [%s]}\n' "$(each "$LEAD_CRITERIA" criterion '"verdict": "PASS", "cites": ['"${cites#,}]")" \
		"$(each "$LEAD_QUESTIONS" question ` + text.ShellWord(`"allowed": true, "quote": `+string(quote)) + `)"
	exit
fi
`
}

type scriptedAuthor struct {
	archive *txtar.Archive
	script  string
	ruled   bool
}

func (a scriptedAuthor) setting(key string) string {
	for _, source := range []string{a.script, string(a.archive.Comment)} {
		var values []string
		for line := range strings.Lines(source) {
			if value, ok := strings.CutPrefix(line, "# "+key+": "); ok {
				values = append(values, value)
			}
		}
		if len(values) > 0 {
			return strings.TrimSpace(strings.Join(values, ""))
		}
	}
	return ""
}

func (a scriptedAuthor) isJudged(t *testing.T, passes bool) {
	for program := range strings.FieldsSeq(a.setting("needs")) {
		testkit.Need(t, program)
	}
	if strings.HasPrefix(a.setting("check"), "make") {
		testkit.Need(t, "make")
	}
	run := a.project(t)("run", "SPEC-CART-001", "--json", "--attempts=1", "--no-examine",
		"--agent-command", a.peer()+editing+string(a.archive.Comment)+a.script)
	if sandbox := os.Getenv("LEAD_TEST_SANDBOX"); sandbox != "" {
		run.Args = append(run.Args, "--sandbox="+sandbox)
	}
	var progress bytes.Buffer
	run.Stderr = &progress
	document, err := run.Output()
	var report struct {
		Criteria []event.Result
		Notices  []event.MergeNotice
		Blocker  struct{ Results []event.Result }
	}
	if json.Unmarshal(document, &report) != nil || len(report.Criteria) == 0 {
		t.Fatalf("lead run: %v\n%s%s", err, document, &progress)
	}

	result, exit := append(report.Blocker.Results, report.Criteria...)[0], run.ProcessState.ExitCode()
	verdict, reason, _ := strings.Cut(a.setting("want"), " ")
	matches := func(pattern, s string) bool { return regexp.MustCompile(pattern).MatchString(s) }
	if passes && (exit != 0 || result.Verdict != check.Pass) ||
		!passes && (exit != 3 || result.Verdict.Settled() || !matches(verdict, string(result.Verdict)) || !matches(reason, result.Reason)) {
		t.Fatalf("exit %d with %s: %s\nwant %s\n%s\n%s", exit, result.Verdict, result.Reason, a.setting("want"), result.Seen, &progress)
	}
	notes, rulings := result.Notes, ""
	for _, notice := range report.Notices {
		if notes = append(notes, notice.Text); notice.Kind == event.NoticeRuling {
			rulings += notice.Text + "\n"
		}
	}
	if note := a.setting("note"); note != "" && !slices.ContainsFunc(notes, func(n string) bool { return matches(note, n) }) {
		t.Errorf("notes %q, want one that matches %q", notes, note)
	}
	if asks := cmp.Or(a.setting("asks"), "^$"); passes && !matches(asks, rulings) {
		t.Errorf("rulings %q, want %q", rulings, asks)
	}
}

// project commits the archive's project with a SPEC, and returns the command that runs lead there.
func (a scriptedAuthor) project(t *testing.T) func(args ...string) *exec.Cmd {
	const spec = "project/.moai/specs/SPEC-CART-001/"
	var plan, acceptance []byte
	for i, suffix := range []string{"", "2"} {
		if a.setting("check"+suffix) == "" {
			break
		}
		plan = fmt.Appendf(plan, "### M%d — A change\n%s\n\nCriteria: AC-00%[1]d\n", i+1, a.setting("plan"+suffix))
		if files := a.setting("files" + suffix); files != "none" {
			plan = fmt.Appendf(plan, "Files: `%s`\n\n", strings.ReplaceAll(files, " ", "`, `"))
		}
		acceptance = fmt.Appendf(acceptance, "### AC-00%d — It holds\n```bash\n%s\n```\n", i+1, a.setting("check"+suffix))
	}
	files := slices.Concat(a.archive.Files, []txtar.File{
		{Name: spec + "spec.md", Data: fmt.Appendf(nil, "---\nid: SPEC-CART-001\ntitle: Cart\ntier: %s\n---\n", cmp.Or(a.setting("tier"), "M"))},
		{Name: spec + "plan.md", Data: plan},
		{Name: spec + "acceptance.md", Data: acceptance},
	})
	// The archive's usual check serves as the project's tests, so that most authors need no second suite.
	if usual := (scriptedAuthor{archive: a.archive}).setting("check"); a.setting("needs") != "" && a.setting("needs") != "make" {
		files = append(files, txtar.File{Name: "project/lead.yaml", Data: fmt.Appendf(nil, "test: %q\n", usual)})
	}
	return newProject(t, files, "project", editing+a.setting("before"))
}
