package run

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strings"
	"sync"

	"lead/internal/event"
	"lead/internal/git"
	"lead/internal/record"
	"lead/internal/run/state"
	"lead/internal/spec"
	"lead/internal/text"
	"lead/internal/verdict"
)

// judge decides whether work holds, and folds it if so.
type judge struct {
	*session
	// exams is nil for a judge that checks commits beside the run.
	exams *exams
	// merging is held from the last reading of the branch's tip to the fold.
	merging sync.Mutex
}

// candidate is a milestone's work on one base, and what was found of it.
type candidate struct {
	milestone spec.Milestone
	state     *state.Milestone
	work      event.Submitted
	// folds are those that the work's base holds. Others may follow while it is checked.
	folds    []event.Folded
	verdicts verdict.Case
	// defects are what the peer found when it last read the work.
	defects []event.Finding
	// fault is a reason to reject the work that no criterion gives.
	fault string
}

func (s *candidate) holds() bool {
	return s.fault == "" && s.work.GaveUp == "" && !verdict.Blocks(s.verdicts.Evidence())
}

// isEarlier reports whether c is another milestone's, and checked only so that the work does not break it.
func (s *candidate) isEarlier(c spec.Criterion) bool {
	return c.Milestone != s.milestone.ID && c.Timing == spec.Lasting
}

// evidence returns the verdicts to record. Those of earlier criteria are kept
// only if they block, or carry something that the work was allowed.
func (s *candidate) evidence() []record.Evidence {
	var kept []record.Evidence
	for i, e := range s.verdicts.Evidence() {
		switch {
		case !s.isEarlier(s.verdicts.Facts[i].Criterion):
			kept = append(kept, e)
		case e.Verdict.Blocks():
			kept = append(kept, brokenBy(s.milestone.ID, e))
		case len(e.Allowed)+len(e.Notices) > 0:
			kept = append(kept, e)
		}
	}
	return kept
}

// decide folds a milestone's work or rejects it. The peer is slow, so it reads
// the work before the milestone queues for the branch; if the branch moves
// meanwhile, the checks run again on the merged tree.
func (j *judge) decide(ctx context.Context, m spec.Milestone, ms *state.Milestone) error {
	s := &candidate{milestone: m, state: ms, work: *ms.Work}
	tried := slices.ContainsFunc(j.ownCriteria(m), j.needsPeer)
	if tried {
		if holds, err := j.try(ctx, s); !holds {
			return err
		}
	}
	j.merging.Lock()
	defer j.merging.Unlock()
	for {
		if !tried || s.work.Base != j.tip() {
			if holds, err := j.try(ctx, s); !holds {
				return err
			}
		}
		err := j.fold(ctx, s)
		if !errors.Is(err, git.ErrRefMoved) {
			return err
		}
		if adoptErr := j.adopt(ctx); adoptErr != nil || j.tip() == s.work.Base {
			return errors.Join(err, adoptErr)
		}
	}
}

// try merges the work onto the branch's tip and examines the result. If that
// does not hold, try has logged why.
func (j *judge) try(ctx context.Context, s *candidate) (holds bool, err error) {
	tip := query(j.session, func(st *state.Run) string {
		s.folds = slices.Clip(st.Folds)
		return st.Tip
	})
	merged := git.Merged{Commit: tip}
	if s.work.Commit != s.work.Base {
		if merged, err = j.repo.Merges.Merge(ctx, tip, s.work.Commit, j.message(s.milestone, s.work)); err != nil {
			return false, err
		}
	}
	moved := merged.Commit != s.work.Commit
	earlier := passes{}
	for _, e := range s.verdicts.Evidence() {
		earlier.add(e.Commit, e.Result)
	}
	if s.state.Fold != nil {
		// New work needs a new opinion, except on what is judged at the first fold alone.
		for id, o := range query(j.session, foldedPasses) {
			if c, _ := j.spec.Criterion(id); c.Timing == spec.Once || s.work.Commit == s.work.Base {
				earlier[id] = o
			}
		}
	}
	if s.work.Base != tip {
		s.work.Claims = nil // They were about another tree.
	}
	s.work.Commit, s.work.Base = merged.Commit, tip
	if len(merged.Conflicts) == 0 {
		if err := j.examine(ctx, s, earlier); err != nil || s.holds() {
			return err == nil, err
		}
	}
	if moved {
		ref := j.workRef(s.milestone.ID, s.state.Attempt) + "-merged"
		if err := j.repo.Refs.Update(ctx, git.RefUpdate{Name: ref, Old: git.Any, New: merged.Commit}); err != nil {
			return false, err
		}
	}
	if len(merged.Conflicts) > 0 {
		return false, j.emit(ctx, s.milestone.ID, event.Conflicted{Commit: merged.Commit, Base: tip, Files: merged.Conflicts})
	}
	return false, j.reject(ctx, s)
}

// examine runs the checks and, if they pass, has the peer read what it has not read yet.
func (j *judge) examine(ctx context.Context, s *candidate, earlier passes) (err error) {
	if s.fault, err = j.secretsIn(ctx, s); s.fault != "" || err != nil {
		s.verdicts = verdict.Case{}
		return err
	}
	if s.fault, err = j.faultIn(ctx, s); err != nil {
		return err
	}
	atFirstFold, whole, err := j.requestsFor(ctx, s)
	if err != nil {
		return err
	}
	first, rulings := whole, s.verdicts.Rulings
	if slices.ContainsFunc(j.ownCriteria(s.milestone), j.needsPeer) {
		first = s.firstPart(whole)
	}
	if s.verdicts, err = j.checkWork(ctx, s, atFirstFold, first); err != nil {
		return err
	}
	maps.Copy(s.verdicts.Rulings, rulings) // They hold for as long as their tests and files are the same.
	if first.Provisional {
		err = j.complete(ctx, s, whole, earlier)
	}
	if err != nil || !s.holds() {
		return err
	}
	return j.review(ctx, s, earlier)
}

// faultIn finds what is wrong with work whatever its checks may say.
func (j *judge) faultIn(ctx context.Context, s *candidate) (string, error) {
	for _, name := range s.state.Conflicts {
		data, err := j.repo.Files.ReadFile(ctx, s.work.Commit, name)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return "", err
		}
		if body := "\n" + string(data); strings.Contains(body, "\n<<<<<<< ") || strings.Contains(body, "\n>>>>>>> ") {
			return name + " still holds conflict markers", nil
		}
	}
	own := j.ownCriteria(s.milestone)
	switch {
	case s.work.Cut != "" && !slices.ContainsFunc(own, func(c spec.Criterion) bool { return !c.Manual && c.Timing != spec.Always }):
		return "no criterion could show that the work is whole", nil
	case s.work.Commit == s.work.Base && s.state.Fold == nil && slices.ContainsFunc(own, j.isFeedback):
		return "nothing was changed", nil
	default:
		return "", nil
	}
}

func (j *judge) reject(ctx context.Context, s *candidate) error {
	results, err := j.record.Reject(ctx, s.milestone.ID, s.state.Attempt, s.evidence())
	if err != nil {
		return err
	}
	var reasons []string
	if s.work.Cut != "" {
		reasons = append(reasons, "the author "+s.work.Cut)
	}
	if s.fault != "" {
		reasons = append(reasons, s.fault)
	}
	if failed := event.Blocking(results); len(failed) > 0 {
		reasons = append(reasons, describe(failed))
	}
	if len(reasons) == 0 {
		reasons = append(reasons, "the author answered blocked")
	}
	return j.emit(ctx, s.milestone.ID, event.Rejected{
		Commit: s.work.Commit, Base: s.work.Base, Reason: strings.Join(reasons, "; "), Results: results, Undecided: s.verdicts.Undecided(),
	})
}

// describe says in one line what failed.
func describe(failed []event.Result) string {
	first := failed[0]
	line := fmt.Sprintf("%s is %s: %s", first.Criterion, first.Verdict, text.Line(first.Reason, 240))
	if len(failed) > 1 {
		line += "; also " + text.Abridge(state.CriterionIDs(failed[1:]))
	}
	return line
}

func (j *judge) fold(ctx context.Context, s *candidate) error {
	if j.options.Fence != nil {
		if err := j.options.Fence(ctx); err != nil {
			return err
		}
	}
	fold, evidence := j.newFold(s.state, s.work), s.evidence()
	fold.Reviewed = slices.ContainsFunc(evidence, func(ev record.Evidence) bool { return ev.Peer != "" })
	fold, err := j.record.Fold(ctx, fold, evidence, j.milestoneReport(s))
	if err != nil {
		return err
	}
	return j.emit(context.WithoutCancel(ctx), fold.Milestone, fold)
}

func (j *judge) milestoneReport(s *candidate) record.Report {
	report := record.Report{Contradictions: j.findings.Contradictions()}
	j.mu.Lock()
	defer j.mu.Unlock()
	for _, call := range j.state.Calls {
		if call.Milestone != s.milestone.ID {
			continue
		}
		worker := record.Worker{Name: fmt.Sprintf("%s (%s)", call.Role, call.Agent), Scope: "read-only", Branch: "none", Outcome: call.Outcome}
		if call.Role == event.Author {
			worker.Scope, worker.Branch = fmt.Sprintf("attempt %d", call.Attempt), j.workRef(call.Milestone, call.Attempt)
		}
		if call.Usage.Tokens() > 0 {
			worker.Outcome += ", " + call.Usage.String()
		}
		report.Workers = append(report.Workers, worker)
	}
	return report
}
