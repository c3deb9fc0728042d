package record

import (
	"context"
	"slices"
	"strings"

	"lead/internal/check"
	"lead/internal/event"
	"lead/internal/spec"
)

// Audit is the result of comparing the checkout with the evidence ref.
type Audit struct {
	Ledger Ledger
	// Commit is the last commit that was checked.
	Commit string
	// Criteria has one result for each criterion: the ref's latest verdict, or
	// GAP where the checkout or the SPEC has since departed from the ref.
	Criteria []event.Result
	// Damage lists every such departure, also one that concerns no criterion.
	Damage []Damage
	// Files counts the files compared, and Restored lists those that were absent.
	Files    int
	Restored []string
	// Spec is the audited SPEC, with the pinned checks in place of those of a checks file that this clone lacks.
	Spec *spec.Spec
}

// Audit compares the evidence files, the fold lines and the criteria with the
// evidence ref, and restores absent files from it. It needs neither the
// database nor the branch.
func (r *Record) Audit(ctx context.Context) (Audit, error) {
	a := Audit{Spec: new(*r.spec)}
	a.Spec.Criteria = slices.Clone(r.spec.Criteria)
	err := r.locked(func() error {
		if err := r.refresh(ctx); err != nil {
			return err
		}
		h := r.known
		a.Ledger = h.ledger()
		a.Commit, a.Criteria = h.latest(r.spec)
		progress, err := r.readProgress()
		if err != nil {
			return err
		}
		_, progressName := r.userFile(r.spec.ProgressPath)
		a.Damage = h.unbackedLines(progress, progressName)
		if h.run.start == nil {
			return nil
		}
		files := h.run.files()
		state, err := r.reconcile(ctx, files)
		if err != nil {
			return err
		}
		a.Files, a.Restored = len(files), state.restored
		for _, d := range state.damaged {
			if d.purpose == showsFailure {
				d.Criterion = "" // No verdict rests on a failed attempt.
			}
			a.Damage = append(a.Damage, d.Damage)
		}
		changed, err := r.changedCriteria(ctx, a.Criteria, a.Spec)
		a.Damage = append(a.Damage, changed...)
		return err
	})
	a.lowerDamaged()
	return a, err
}

// Altered returns the evidence files and fold lines that depart from the ref.
// Unlike Audit it writes nothing, and passes over files that are merely absent.
func (r *Record) Altered(ctx context.Context) ([]Damage, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if err := r.refresh(ctx); err != nil {
		return nil, err
	}
	progress, err := r.readProgress()
	if err != nil {
		return nil, err
	}
	_, progressName := r.userFile(r.spec.ProgressPath)
	damage := r.known.unbackedLines(progress, progressName)
	state, _, err := r.compare(r.known.run.files())
	for _, d := range state.damaged {
		damage = append(damage, d.Damage)
	}
	return damage, err
}

// latest returns the last checked commit, and the latest verdict on each criterion of s.
func (h *history) latest(s *spec.Spec) (commit string, results []event.Result) {
	last := map[string]event.Result{}
	for _, e := range h.run.entries {
		switch {
		case e.Fold != nil:
			commit = e.Fold.Commit
			for _, result := range e.Fold.Results {
				last[result.Criterion] = result
			}
		case e.Final != nil:
			commit = e.Final.Commit
			for _, result := range e.Final.Results {
				// A final check that only confirms a fold leaves it as the evidence.
				if before := last[result.Criterion]; before.Verdict == result.Verdict && before.Fingerprint == result.Fingerprint {
					result.Evidence = before.Evidence
				}
				last[result.Criterion] = result
			}
		case e.Amended != nil:
			last[e.Amended.Result.Criterion] = e.Amended.Result
		}
	}
	// The work of a failed attempt is not on the branch, so its passes do not count. Its failures do.
	failed := map[string][]event.Result{}
	for _, e := range h.run.entries {
		if e.Rejected != nil {
			failed[e.Rejected.Milestone] = e.Rejected.Results
		}
	}
	for _, c := range s.Criteria {
		result, ok := last[c.ID]
		if !ok {
			result = event.Result{Criterion: c.ID, Verdict: check.Pending}
			attempt := failed[c.Milestone]
			if i := slices.IndexFunc(attempt, func(r event.Result) bool { return r.Criterion == c.ID && r.Verdict.Blocks() }); i >= 0 {
				result = attempt[i]
			}
		}
		result.Milestone = c.Milestone
		results = append(results, result)
	}
	return commit, results
}

func (h *history) unbackedLines(progress *document, name string) []Damage {
	var damage []Damage
	for _, w := range progress.foldLines() {
		if h.backed[w.text] {
			continue
		}
		reason, verdicts := "the evidence ref holds no such fold", w.verdicts
		if l, ok := h.lines[w.lineKey]; ok {
			reason, verdicts = "the fold line was edited; the evidence ref has: "+l.text, disputed(w.verdicts, l.verdicts)
		}
		at := Damage{Kind: UnbackedLine, Milestone: w.stage, Path: name, Line: w.index + 1, Reason: reason}
		named := map[string]bool{}
		for _, item := range verdicts {
			if id, _, ok := strings.Cut(item, "="); ok && !named[id] {
				named[id], at.Criterion = true, id
				damage = append(damage, at)
			}
		}
		if len(named) == 0 {
			damage = append(damage, at)
		}
	}
	return damage
}

// disputed returns the verdicts that only one of two versions of a fold line has. If there
// are none, the edit was to the line's path or time, and that concerns all of its verdicts.
func disputed(written, backed []string) []string {
	items := slices.DeleteFunc(slices.Concat(written, backed), func(item string) bool {
		return slices.Contains(written, item) && slices.Contains(backed, item)
	})
	if len(items) == 0 {
		return backed
	}
	return items
}

// changedCriteria finds the verdicts that are about another wording or other
// checks than the SPEC now has. results are in the order of its criteria.
func (r *Record) changedCriteria(ctx context.Context, results []event.Result, audited *spec.Spec) ([]Damage, error) {
	pinned, err := Pinned(ctx, r.repo, r.spec.ID)
	if err != nil || pinned == nil {
		return nil, err
	}
	var damage []Damage
	for i, c := range r.spec.Criteria {
		judged := results[i].Fingerprint
		if !results[i].Verdict.Settled() || judged == "" || judged == c.Fingerprint() {
			continue
		}
		// A clone lacks a checks file that was never committed.
		if p, _ := pinned.Criterion(c.ID); p.Origin != spec.FromSpec && c.Origin == spec.FromSpec && p.Wording() == c.Wording() && p.Fingerprint() == judged {
			audited.Criteria[i] = p
			continue
		}
		damage = append(damage, Damage{ChangedCriterion, c.Milestone, c.ID, c.At.File, c.At.Line, "the criterion has changed since it was judged"})
	}
	return damage, nil
}

func (a *Audit) lowerDamaged() {
	position := map[string]int{}
	for i, result := range a.Criteria {
		position[result.Criterion] = i
	}
	for _, d := range slices.Backward(a.Damage) {
		if i, ok := position[d.Criterion]; ok {
			a.Criteria[i].Verdict, a.Criteria[i].Reason = check.Gap, d.String()
		}
	}
}
