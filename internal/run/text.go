package run

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"

	"lead/internal/event"
	"lead/internal/git"
	"lead/internal/record"
	"lead/internal/run/state"
	"lead/internal/spec"
)

// textsOf returns what a run pins of each milestone's text, by id.
func textsOf(s *spec.Spec) map[string]*event.MilestoneText {
	texts := map[string]*event.MilestoneText{}
	for _, m := range s.Work() {
		// Empty lists stay nil, as they come back from the log.
		files := slices.Compact(slices.Sorted(slices.Values(m.Listed)))
		texts[m.ID] = &event.MilestoneText{Wording: m.Wording(), Tasks: m.Tasks(), Files: files}
	}
	return texts
}

// withTextCriteria adds a criterion to each milestone whose text changed after
// its work was written. It has no command, so the peer decides it at every tier.
func withTextCriteria(s *spec.Spec, texts map[string]*event.MilestoneText, st *state.Run) *spec.Spec {
	var added []spec.Criterion
	for _, m := range s.Work() {
		now := texts[m.ID]
		if now == nil || !st.TextChanged(m.ID, *now) {
			continue
		}
		// The version ties the criterion's fingerprint to the text.
		version := spec.Digest(append([]string{now.Wording}, now.Files...)...)
		added = append(added, spec.Criterion{
			ID: state.TextCriterion(m.ID), Title: m.ID + " does all that its text now says", Milestone: m.ID, Timing: spec.Once,
			Text: fmt.Sprintf("The milestone was edited after its work was written. Judge the work against the whole milestone as it now reads (version %.8s).", version),
		})
	}
	if added == nil {
		return s
	}
	judged := *s
	judged.Criteria = slices.Concat(s.Criteria, added)
	return &judged
}

const textsFile = "texts.json"

// firstReadTexts returns the texts for folds that were stored without one: those
// that the milestones had when the run was first opened by a lead that pins them.
// They have a ref of their own, so that a view never moves the evidence ref.
func firstReadTexts(ctx context.Context, repo *git.Repo, s *spec.Spec, ledger record.Ledger) (texts map[string]*event.MilestoneText, err error) {
	if !slices.ContainsFunc(ledger.Folds, func(f event.Folded) bool { return f.Text == nil }) {
		return nil, nil
	}
	ref := record.TextsRef(s.ID, ledger.Start.Session)
	commit, kept, err := repo.Refs.Resolve(ctx, ref)
	if err != nil {
		return nil, err
	}
	if kept {
		files, err := repo.Files.ReadFiles(ctx, commit, textsFile)
		if err != nil || len(files) != 1 || json.Unmarshal(files[0].Data, &texts) != nil {
			return nil, fmt.Errorf("%s cannot be read; to pin the milestones as they now read: git update-ref -d %[1]s", ref)
		}
		return texts, nil
	}
	owner, err := record.ReadOwner(ctx, repo, s.ID)
	if err != nil || len(s.Files) == 0 {
		return nil, err // A SPEC that was read from the evidence ref has no texts.
	}
	texts = textsOf(s)
	for _, m := range s.Work() {
		// Titles were stored, so a change to one is known to have come after the fold.
		if title, ok := owner.MilestoneTitles[m.ID]; ok && spec.Words(title) != spec.Words(m.Title) {
			texts[m.ID].Wording = spec.Digest(title)
		}
	}
	data, err := json.Marshal(texts)
	if err != nil {
		return nil, err
	}
	// If the repository is read-only, or another process was first, the next reading pins them.
	if commit, err := repo.Commits.CommitFiles(ctx, "", s.ID+": pin the milestones", []git.File{{Path: textsFile, Data: data}}); err == nil {
		_ = repo.Refs.Update(ctx, git.RefUpdate{Name: ref, New: commit})
	}
	return texts, nil
}

// withTexts returns events in which each fold that lacks a text has one of texts.
func withTexts(events []event.Event, texts map[string]*event.MilestoneText) []event.Event {
	if texts == nil {
		return events
	}
	events = slices.Clone(events)
	for i, e := range events {
		if fold, ok := e.Body.(event.Folded); ok && fold.Text == nil {
			fold.Text = texts[fold.Milestone]
			events[i].Body = fold
		}
	}
	return events
}
