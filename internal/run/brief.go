package run

import (
	"slices"

	"lead/internal/event"
	"lead/internal/record"
	"lead/internal/role"
	"lead/internal/spec"
	"lead/internal/text"
)

// These caps keep a prompt the same size however many milestones have folded.
const (
	foldLinesShown = 24
	handoffsShown  = 4
)

func (e *engine) authorBrief(m spec.Milestone, state *Milestone) role.AuthorBrief {
	brief := role.AuthorBrief{
		Milestone: m, Criteria: e.ownCriteria(m), Gates: e.cfg.Gates, Note: state.note, Recon: e.findings.For(m.Files),
	}
	if state.conflicted {
		brief.Conflicts = state.conflicts
	} else if state.rejection != nil {
		brief.Rejection, brief.Findings = state.rejection.Reason, event.Blocking(state.rejection.Results)
		if state.work != nil && len(state.work.LeftOut) > 0 {
			brief.Rejection += "\nThese never reached the checked commit: " + text.Abridge(state.work.LeftOut)
		}
	}
	for _, finding := range brief.Findings {
		if c, ok := e.spec.Criterion(finding.Criterion); ok && !slices.Contains(spec.IDs(brief.Criteria), c.ID) {
			brief.Broken = append(brief.Broken, c)
		}
	}

	e.mu.Lock()
	defer e.mu.Unlock()
	folds := e.state.Folds
	brief.FoldsLeftOut = max(0, len(folds)-foldLinesShown)
	for _, fold := range folds[brief.FoldsLeftOut:] {
		brief.Folds = append(brief.Folds, record.FoldLine(fold, e.state.Start.Session))
	}
	brief.Handoffs = e.state.handoffs(m)
	return brief
}

// handoffs returns the notes of the milestones that m depends on, then of the latest others.
func (s *State) handoffs(m spec.Milestone) []role.Handoff {
	var notes []role.Handoff
	add := func(id string) {
		fold := s.milestone(id).Fold
		if fold == nil || fold.Handoff == "" || len(notes) == handoffsShown {
			return
		}
		if note := (role.Handoff{Milestone: id, Text: fold.Handoff}); !slices.Contains(notes, note) {
			notes = append(notes, note)
		}
	}
	for _, id := range slices.Backward(m.DependsOn) {
		add(id)
	}
	for _, fold := range slices.Backward(s.Folds) {
		add(fold.Milestone)
	}
	slices.Reverse(notes)
	return notes
}
