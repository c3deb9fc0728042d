package main

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/rogpeppe/go-internal/txtar"

	"lead/internal/run/state"
)

// fixture unpacks testdata/fixture/NAME.txtar into $WORK. The script's own files win.
func fixture(ts *testscript.TestScript, _ bool, args []string) {
	archive, err := txtar.ParseFile(filepath.Join("testdata", "fixture", args[0]+".txtar"))
	ts.Check(err)
	work := ts.Getenv("WORK")
	for _, file := range archive.Files {
		if _, err := os.Stat(filepath.Join(work, file.Name)); err != nil {
			ts.Check(unpack(work, file))
		}
	}
}

// reports requires a state and verdicts of the last command's JSON: reports blocked AC-001=FAIL.
func reports(ts *testscript.TestScript, _ bool, args []string) {
	var report state.Report
	ts.Check(json.Unmarshal([]byte(ts.ReadFile("stdout")), &report))
	got := []string{string(report.State)}
	for _, c := range report.Criteria {
		got = append(got, c.ID+"="+string(c.Verdict))
	}
	for _, want := range args {
		if !slices.Contains(got, want) {
			ts.Fatalf("the report has %v, and lacks %s", got, want)
		}
	}
}

// called requires the agents that the letters fixture has logged since the
// last call, in order: called author-M1-1 peer-M1-1. An examiner works beside
// the others, so it counts as the first.
func called(ts *testscript.TestScript, _ bool, want []string) {
	log := filepath.Join(ts.Getenv("WORK"), "log", "calls")
	var examiners, others []string
	for call := range strings.FieldsSeq(ts.ReadFile(log)) {
		if strings.HasPrefix(call, "examiner-") {
			examiners = append(examiners, call)
		} else {
			others = append(others, call)
		}
	}
	if got := append(examiners, others...); !slices.Equal(got, want) {
		ts.Fatalf("called %v, want %v", got, want)
	}
	ts.Check(os.Truncate(log, 0))
}
