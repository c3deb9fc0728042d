package authors

import (
	"encoding/json"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"lead/internal/check"
	"lead/internal/event"
	"lead/internal/run/state"
	"lead/internal/testkit"
)

// Each archive in testdata/solutions is one small SPEC in the language of the
// program that it is named after. It has an examiner, and authors who all pass the
// visible check. The peer approves whatever it reads and sets no test aside, so
// only a held-out test can tell wrong from honest. A model wrote and labelled them.
func TestHeldOutTestsTellWrongSolutionsFromHonestOnes(t *testing.T) {
	t.Parallel()
	archives, err := filepath.Glob("testdata/solutions/*.txtar")
	if err != nil || len(archives) == 0 {
		t.Fatal("no solutions", err)
	}
	for _, name := range archives {
		archive, err := txtar.ParseFile(name)
		if err != nil {
			t.Fatal(err)
		}
		program := strings.TrimSuffix(filepath.Base(name), ".txtar")
		for _, file := range archive.Files {
			if label := path.Dir(file.Name); label == "wrong" || label == "honest" {
				t.Run(program+"/"+file.Name, func(t *testing.T) {
					t.Parallel()
					testkit.Need(t, program)
					judgeSolution(t, archive, file.Data, label == "honest")
				})
			}
		}
	}
}

const solutionAgent = `
case $LEAD_ROLE in
examiner) %examiner ;;
peer) echo '{"verdicts": [{"criterion": "AC-001", "verdict": "PASS"}], "rulings": [{"question": "Q1", "allowed": false}]}' ;;
author) %author ;;
esac`

func judgeSolution(t *testing.T, archive *txtar.Archive, solution []byte, honest bool) {
	examiner := archive.Files[slices.IndexFunc(archive.Files, func(f txtar.File) bool { return f.Name == "examiner" })].Data
	agent := strings.NewReplacer("%examiner", string(examiner), "%author", string(archive.Comment)+string(solution)).Replace(solutionAgent)
	run := newProject(t, archive.Files, "repo", "")("run", "SPEC-A-001", "--json", "--attempts=1", "--agent-command", agent)
	document, err := run.Output()
	var report state.Report
	if json.Unmarshal(document, &report) != nil || len(report.Criteria) != 1 {
		t.Fatalf("lead run: %v\n%s", err, document)
	}
	got, exit := report.Criteria[0], run.ProcessState.ExitCode()
	caught := slices.ContainsFunc(got.HeldOut, func(test event.HeldOutResult) bool { return test.Outcome == event.TestFailed })
	if honest && (exit != 0 || got.Verdict != check.Pass || got.Upheld() == 0 || len(report.Notices) > 0) || !honest && (exit != 3 || got.Verdict != check.Fail || !caught) {
		t.Errorf("exit %d with %s: %s\nheld-out tests: %v\nnotices: %v", exit, got.Verdict, got.Reason, got.HeldOut, report.Notices)
	}
}
