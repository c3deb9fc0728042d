package examine

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"path"
	"slices"

	"lead/internal/event"
	"lead/internal/problem"
	"lead/internal/record"
)

// KeptFile is where a finished run's exams are kept on its evidence ref.
const KeptFile = "held-out.json"

// Publish puts the exams on the evidence ref. Authors can read that, so the run must be done.
func Publish(ctx context.Context, rec *record.Record, exams []event.Examined) error {
	if !slices.ContainsFunc(exams, func(exam event.Examined) bool { return len(exam.Tests) > 0 }) {
		return nil
	}
	data, err := json.MarshalIndent(exams, "", " ")
	if err != nil {
		return err
	}
	if kept, _, err := rec.Kept(ctx, KeptFile); err != nil || bytes.Equal(kept, data) {
		return err
	}
	return rec.Keep(ctx, KeptFile, data)
}

// Passed returns the published tests that the results of a finished run name as passed.
func Passed(ctx context.Context, rec *record.Record, results []event.Result) (tests []Test, err error) {
	data, _, err := rec.Kept(ctx, KeptFile)
	if err != nil {
		return nil, err
	}
	var exams []event.Examined
	_ = json.Unmarshal(data, &exams) // What cannot be read is missing, and is reported below.
	for _, r := range results {
		var published []Test
		for i := range exams {
			published = append(published, TestsOf(&exams[i], r.Criterion)...)
		}
		for _, ran := range r.HeldOut {
			if ran.Outcome != event.TestPassed {
				continue
			}
			i := slices.IndexFunc(published, func(t Test) bool { return t.ID == ran.ID && t.intact() })
			if i < 0 {
				return nil, problem.Blocked("GAP: the evidence lacks the held-out test %.8s of %s, or it was altered", ran.ID, r.Criterion).
					Fix("fetch it with: git fetch origin '+refs/lead/*:refs/lead/*', or finish the run with lead run")
			}
			tests = append(tests, published[i])
		}
	}
	return tests, nil
}

// Artifacts returns a test and what it printed, as evidence files.
func (t Test) Artifacts(output []byte) []record.Artifact {
	dir := path.Join("held-out", t.Name())
	artifacts := []record.Artifact{{Name: dir + ".sh", Data: fmt.Appendln(nil, t.Script)}, {Name: dir + ".out", Data: output}}
	for _, file := range t.Content {
		artifacts = append(artifacts, record.Artifact{Name: path.Join(dir, file.Path), Data: file.Data})
	}
	return artifacts
}
