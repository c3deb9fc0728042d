package run

import (
	"slices"
	"strings"

	"lead/internal/event"
	"lead/internal/record"
	"lead/internal/role"
	"lead/internal/run/state"
	"lead/internal/spec"
)

// These caps keep a prompt the same size however many milestones have folded.
const (
	foldLinesShown = 24
	handoffsShown  = 4
)

func (a *author) authorBrief(m spec.Milestone, ms *state.Milestone) role.AuthorBrief {
	brief := role.AuthorBrief{
		Milestone: m, Criteria: a.ownCriteria(m), Gates: a.cfg.Gates, Note: ms.Note, Recon: a.scouted(m),
	}
	if ms.Conflicted {
		brief.Conflicts = ms.Conflicts
	} else if ms.Rejection != nil {
		brief.Rejection, brief.Findings = ms.Rejection.Reason, event.Blocking(ms.Rejection.Results)
		brief.Rejection += leftOutClause(ms)
	}
	if added := ms.AddedTasks(); len(added) > 0 && (ms.Fold != nil || ms.Work != nil) {
		brief.Rejection = "the user added these tasks after the work was written:\n- " + strings.Join(added, "\n- ")
		// The work was not judged since the edit, so a finding may be about a check that is gone.
		brief.Findings = slices.DeleteFunc(brief.Findings, func(r event.Result) bool {
			c, ok := a.spec.Criterion(r.Criterion)
			return !r.Gate && (!ok || c.Fingerprint() != r.Fingerprint)
		})
	}
	for _, finding := range brief.Findings {
		if c, ok := a.spec.Criterion(finding.Criterion); ok && !slices.Contains(spec.IDs(brief.Criteria), c.ID) {
			brief.Broken = append(brief.Broken, c)
		}
	}

	a.mu.Lock()
	defer a.mu.Unlock()
	folds := a.state.Folds
	brief.FoldsLeftOut = max(0, len(folds)-foldLinesShown)
	for _, fold := range folds[brief.FoldsLeftOut:] {
		brief.Folds = append(brief.Folds, record.FoldLine(fold, a.state.Start.Session))
	}
	brief.Handoffs = handoffs(a.state, m)
	return brief
}

// handoffs returns the notes of the milestones that m depends on, then of the latest others.
func handoffs(s *state.Run, m spec.Milestone) []role.Handoff {
	var notes []role.Handoff
	add := func(id string) {
		fold := s.Milestone(id).Fold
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
