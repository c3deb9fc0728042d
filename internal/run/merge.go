package run

import (
	"context"
	"strings"

	"lead/internal/event"
	"lead/internal/git"
	"lead/internal/record"
	"lead/internal/run/state"
)

// readMergeFacts completes a stopped run's state with what its readiness needs
// from git and the checkout, which outlive the log and can change behind it.
func readMergeFacts(ctx context.Context, repo *git.Repo, rec *record.Record, st *state.Run) (err error) {
	if !st.Started() {
		return nil
	}
	if st.Audit, err = rec.Audited(ctx); err != nil {
		return err
	}
	if st.Damage, err = rec.Altered(ctx); err != nil || st.Status != event.StatusDone {
		return err
	}
	st.Landing, err = findLanding(ctx, repo, st)
	return err
}

// findLanding returns where the run's tip has landed, or nil. The user may have
// merged or squashed it by hand, or undone a landing that the log remembers.
func findLanding(ctx context.Context, repo *git.Repo, st *state.Run) (*event.Landed, error) {
	current, err := repo.Refs.Branch(ctx)
	if err != nil {
		return nil, err
	}
	squash, _, err := repo.Refs.Resolve(ctx, record.Squashes(st.Spec)+st.Tip)
	if err != nil {
		return nil, err
	}
	candidates := []event.Landed{{Onto: current, Commit: squash}}
	logged := st.Landing
	if logged != nil && logged.Tip != st.Tip {
		logged = nil
	}
	if logged != nil {
		candidates = append(candidates, *logged)
	}
	for _, c := range candidates {
		// Checking out one of the lead's own branches merges nothing.
		if c.Onto == "" || c.Commit == "" || record.IsLeadBranch(c.Onto) {
			continue
		}
		if holds, err := repo.History.BranchHolds(ctx, c.Onto, c.Commit); holds || err != nil {
			c.Tip = st.Tip
			return &c, err
		}
	}
	head, born, err := repo.Refs.Resolve(ctx, "HEAD")
	if err != nil {
		return nil, err
	}
	if born && current != "" && !record.IsLeadBranch(current) {
		if reached, err := repo.History.Reached(ctx, st.Start.Base, st.Tip, head); reached || err != nil {
			return &event.Landed{Tip: st.Tip, Onto: current, Commit: head}, err
		}
	}
	if logged != nil && logged.URL != "" {
		return logged, nil
	}
	return nil, nil
}

// acceptAudit lets work land although its audit failed. It reports whether the answer was about that.
func (s *session) acceptAudit(ctx context.Context, a Answer) (bool, error) {
	if a.Action != event.Accept || !strings.EqualFold(a.Criterion, state.AuditID) {
		return false, nil
	}
	audit, err := s.record.Audited(ctx)
	if err != nil || !audit.Blocks() {
		return false, err
	}
	audit.Accepted = a.Note
	if err := s.record.KeepAudited(ctx, *audit); err != nil {
		return true, err
	}
	return true, s.emit(ctx, "", *audit)
}
