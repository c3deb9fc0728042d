package run

import (
	"context"
	"slices"

	"lead/internal/event"
	"lead/internal/git"
	"lead/internal/record"
	"lead/internal/run/state"
	"lead/internal/spec"
)

// A SPEC may be edited after its run has landed. If most of it stands, it was
// amended, and the run goes on from the user's commit. Otherwise it was
// rewritten for other work, which gets a new run.

// rewritten reports whether the run in the ledger has landed, and s now asks for other work.
func rewritten(ctx context.Context, repo *git.Repo, s *spec.Spec, ledger record.Ledger, firstRead map[string]*event.MilestoneText) (bool, error) {
	if len(ledger.Folds) == 0 || len(s.Files) == 0 {
		return false, nil
	}
	var order []string
	folded := map[string]*event.MilestoneText{}
	for _, fold := range ledger.Folds {
		text := fold.Text
		if text == nil {
			text = firstRead[fold.Milestone]
		}
		if text == nil || text.Extension {
			continue
		}
		if folded[fold.Milestone] == nil {
			order = append(order, fold.Milestone)
		}
		folded[fold.Milestone] = text
	}
	standing := map[string]bool{}
	for _, m := range s.Work() {
		if was := folded[m.ID]; was != nil && was.Wording == m.Wording() {
			standing[m.ID] = true
		}
	}
	if len(order) == 0 || 2*len(standing) > len(order) {
		return false, nil
	}
	owner, err := record.ReadOwner(ctx, repo, s.ID)
	if err != nil {
		return false, err
	}
	retitled := spec.Words(owner.Title) != spec.Words(s.Title)
	if standing[order[0]] && !retitled {
		return false, nil
	}
	base, tip := ledger.Start.Base, ledger.Folds[len(ledger.Folds)-1].Commit
	if ledger.Final != nil {
		tip = ledger.Final.Commit
	} else if tip == base {
		return false, nil // The run is under way, and has made nothing that could land.
	}
	head, landed, err := landedAt(ctx, repo, s, base, tip)
	if landed || err != nil || head == "" || !retitled {
		return landed, err
	}
	// Work that was changed as it landed, as in a review, shows only in the files that it touched.
	return touchedAll(ctx, repo, base, tip, head)
}

// landedAt returns the user's commit and whether it holds the work. The commit
// is empty while they are on the run's own branch, where the work has not landed.
func landedAt(ctx context.Context, repo *git.Repo, s *spec.Spec, base, tip string) (head string, landed bool, err error) {
	if branch, err := repo.Refs.Branch(ctx); err != nil || branch == record.Branch(s.ID) {
		return "", false, err
	}
	head, ok, err := repo.Refs.Resolve(ctx, "HEAD")
	if !ok {
		return "", false, err
	}
	landed, err = repo.History.Reached(ctx, base, tip, head)
	return head, landed, err
}

// touchedAll reports whether head has changed every file that the work changed.
func touchedAll(ctx context.Context, repo *git.Repo, base, tip, head string) (bool, error) {
	work, err := repo.Diffs.Changes(ctx, base, tip)
	if err != nil || len(work) == 0 {
		return false, err
	}
	since, err := repo.Diffs.Changes(ctx, base, head)
	touched := map[string]bool{}
	for _, c := range since {
		touched[c.Path] = true
	}
	return !slices.ContainsFunc(work, func(c git.Change) bool { return !touched[c.Path] }), err
}

// followLanding moves the branch of a landed run to the user's commit if the
// SPEC was amended since, so that what is new is built on the code of today.
func (s *setup) followLanding(ctx context.Context) error {
	st := s.state
	underWay := func(m *state.Milestone) bool { return m.Work != nil || m.Unfinished != nil || len(m.Owes) > 0 }
	amended := slices.ContainsFunc(s.written.Work(), func(m spec.Milestone) bool { return !st.Milestone(m.ID).Settled() })
	if !amended || s.options.Base != "" || st.Final == nil || st.Final.Commit != st.Tip || slices.ContainsFunc(st.Milestones, underWay) {
		return nil
	}
	head, landed, err := landedAt(ctx, s.repo, s.spec, st.Start.Base, st.Tip)
	if !landed || head == st.Tip {
		return err
	}
	if err := s.repo.Refs.Update(ctx, git.RefUpdate{Name: s.branchRef(), Old: st.Tip, New: head}); err != nil {
		return err
	}
	if err := s.notice(ctx, "", "the earlier work has landed, so the run goes on from %.7s", head); err != nil {
		return err
	}
	return s.adopt(ctx)
}
