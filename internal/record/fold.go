package record

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"lead/internal/check"
	"lead/internal/event"
	"lead/internal/git"
	"lead/internal/problem"
	"lead/internal/text"
)

// Start opens a run: it creates the branch, or keeps it if it is at the base,
// and pins the SPEC on the evidence ref, in one transaction. Earlier runs stay
// on the ref.
func (r *Record) Start(ctx context.Context, start event.RunStarted) error {
	start.At = orNow(start.At)
	branch := git.RefUpdate{Name: git.BranchPrefix + start.Branch, New: start.Base}
	at, exists, err := r.repo.Refs.Resolve(ctx, branch.Name)
	if err != nil {
		return err
	}
	if branch.Old = at; exists && at != start.Base {
		return problem.Input("the branch %s exists and holds other work than the run would start from", start.Branch).
			Fix("git branch -m %s %s", text.ShellWord(start.Branch), text.ShellWord(start.Branch+"-old"))
	}
	pin, err := r.pinFile()
	if err != nil {
		return err
	}
	return r.locked(func() error {
		if err := r.requireOwnFolders(start.Session); err != nil {
			return err
		}
		return r.append(ctx, func(*history) (draft, error) {
			return draft{
				addition: addition{"start " + start.Session, []git.File{pin}, start.Base, []git.RefUpdate{branch}},
				entry:    entry{Start: &start},
			}, nil
		})
	})
}

// requireOwnFolders finds a link out of the project before tokens are spent.
func (r *Record) requireOwnFolders(session string) error {
	for _, dir := range []string{SessionDir(session), reportsDir, blockersDir} {
		if _, err := r.checkout().resolve(dir); err != nil {
			return err
		}
	}
	_, err := r.readProgress()
	return err
}

// Reject keeps the evidence of a failed attempt, and returns its results with
// their paths.
func (r *Record) Reject(ctx context.Context, milestone string, attempt int, evidence []Evidence) ([]event.Result, error) {
	var results []event.Result
	err := r.locked(func() error {
		return r.append(ctx, func(h *history) (draft, error) {
			if err := h.requireRun(); err != nil {
				return draft{}, err
			}
			dir, folder := SessionDir(h.run.start.Session), h.run.attemptFolder(milestone, attempt)
			var files []file
			results, files = render(path.Join(dir, attemptsDir, folder), milestone, evidence)
			for i := range results {
				results[i].Archived = results[i].Evidence
				if h.showsRejections(milestone) {
					results[i].Evidence = path.Join(dir, path.Base(results[i].Archived))
				}
			}
			return draft{
				addition: addition{message: fmt.Sprintf("reject attempt %d of %s", attempt, milestone)},
				entry:    entry{Rejected: &rejection{milestone, attempt, folder, slices.Clone(results)}},
				contents: files,
			}, nil
		})
	})
	return results, err
}

// Fold moves the branch from f.Base to f.Commit and adds the evidence to its
// ref in one transaction, then writes the evidence files, the report and the
// fold line. It returns f with the results. If it fails after the transaction,
// Replay writes the rest. An error for a branch that is no longer at f.Base
// wraps git.ErrRefMoved.
func (r *Record) Fold(ctx context.Context, f event.Folded, evidence []Evidence, report Report) (event.Folded, error) {
	f.At = orNow(f.At)
	evidence = about(f.Commit, evidence)
	if err := r.requireEvidence(f, evidence); err != nil {
		return f, err
	}
	var changes []file
	if !slices.ContainsFunc(evidence, func(e Evidence) bool { return !e.Gate }) {
		changed, err := r.repo.Diffs.Changes(ctx, f.Base, f.Commit)
		if err != nil {
			return f, err
		}
		changes = []file{changesLog(f, changed)}
	}
	err := r.locked(func() error {
		return r.append(ctx, func(h *history) (draft, error) {
			if err := h.requireRun(); err != nil {
				return draft{}, err
			}
			var files []file
			f.Results, files = render(SessionDir(h.run.start.Session), f.Milestone, evidence)
			branch := git.RefUpdate{Name: git.BranchPrefix + h.run.start.Branch, Old: f.Base, New: f.Commit}
			return draft{
				addition: addition{message: "fold " + f.Milestone, checked: f.Commit, branch: []git.RefUpdate{branch}},
				entry:    entry{Fold: new(cloneFold(f))},
				contents: slices.Concat(files, changes, []file{{name: reportName, data: report.render(r.spec.ID, f)}}),
			}, nil
		})
	})
	if errors.Is(err, git.ErrRefMoved) {
		err = problem.Blocked("%s was not folded, because its branch moved while it was being checked: %w", f.Milestone, err).
			Fix("lead run %s", text.ShellWord(r.spec.ID))
	}
	return f, err
}

// requireEvidence is the last guard before a pass is written down.
func (r *Record) requireEvidence(f event.Folded, evidence []Evidence) error {
	var faults []string
	given := map[string]bool{}
	for _, e := range evidence {
		given[e.Criterion] = true
		switch {
		case e.Verdict.Blocks():
			faults = append(faults, fmt.Sprintf("%s is %s", e.Criterion, cmp.Or(e.Verdict, check.Gap)))
		case e.Verdict == check.Pass && !e.showsAnything():
			faults = append(faults, e.Criterion+" is GAP: its evidence is empty")
		}
	}
	for _, c := range r.spec.CriteriaOf(f.Milestone) {
		if !given[c.ID] {
			faults = append(faults, c.ID+" is GAP: its evidence is missing")
		}
	}
	if len(faults) == 0 {
		return nil
	}
	return problem.Blocked("%s cannot be folded: %s", f.Milestone, strings.Join(faults, "; ")).Fix("lead run %s", text.ShellWord(r.spec.ID))
}

// Final records the verdicts of every criterion on the branch's last commit.
func (r *Record) Final(ctx context.Context, commit string, evidence []Evidence) (event.FinalChecked, error) {
	final := event.FinalChecked{Commit: commit}
	final.At = orNow(final.At)
	err := r.locked(func() error {
		return r.append(ctx, func(h *history) (draft, error) {
			if err := h.requireRun(); err != nil {
				return draft{}, err
			}
			stored := final
			var files []file
			stored.Results, files = render(SessionDir(h.run.start.Session), finalStage, about(commit, evidence))
			final.Results = slices.Clone(stored.Results)
			return draft{addition{message: "final check", checked: commit}, entry{Final: &stored}, files}, nil
		})
	})
	return final, err
}

// Amend puts the user's decision, a sign-off or an accepted debt, in place of one
// result of the last final check. That check's own files stay.
func (r *Record) Amend(ctx context.Context, decision Evidence) (event.FinalChecked, error) {
	if decision.Method != event.ByUser {
		return event.FinalChecked{}, fmt.Errorf("only the user can amend the verdict on %s", decision.Criterion)
	}
	var final event.FinalChecked
	err := r.locked(func() error {
		err := r.append(ctx, func(h *history) (draft, error) {
			last := h.ledger().Final
			if last == nil {
				return draft{}, problem.Input("%s has no final check to amend", h.specID).Fix("lead run %s", text.ShellWord(h.specID))
			}
			results, files := render(SessionDir(h.run.start.Session), signoffStage, about(last.Commit, []Evidence{decision}))
			return draft{addition{message: "the user's word on " + decision.Criterion}, entry{Amended: &amendment{orNow(decision.Started), results[0]}}, files}, nil
		})
		if err == nil {
			final = *r.known.ledger().Final
		}
		return err
	})
	return final, err
}

// about returns evidence in which each piece names a commit.
func about(commit string, evidence []Evidence) []Evidence {
	evidence = slices.Clone(evidence)
	for i := range evidence {
		evidence[i].Commit = cmp.Or(evidence[i].Commit, commit)
	}
	return evidence
}
