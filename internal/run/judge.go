package run

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"sync"

	"lead/internal/check"
	"lead/internal/event"
	"lead/internal/record"
	"lead/internal/run/state"
	"lead/internal/spec"
	"lead/internal/text"
	"lead/internal/workspace"
)

// judge decides whether work holds, and folds it if so.
type judge struct {
	*session
	// merging is held from the last reading of the branch's tip to the fold.
	merging sync.Mutex
}

// trial is a milestone's work on one base, and what was found of it.
type trial struct {
	milestone spec.Milestone
	state     *state.Milestone
	work      event.Submitted
	// evidence covers what is due at the milestone, and broken the earlier
	// criteria that no longer hold.
	evidence, broken []record.Evidence
	// fault is a reason to reject the work that no criterion gives.
	fault string
	// everything has the peer read every criterion, whatever the tier.
	everything bool
	// undecided is set when the peer gave no verdict that counts.
	undecided bool
}

func (t *trial) holds() bool {
	return t.fault == "" && t.work.GaveUp == "" && len(t.broken) == 0 && !anyBlocks(t.evidence)
}

// decide folds a milestone's work or rejects it. The peer is slow, so it reads
// the work before the milestone queues for the branch; if the branch moves
// meanwhile, the checks run again on the merged tree.
func (j *judge) decide(ctx context.Context, m spec.Milestone, ms *state.Milestone) error {
	t := &trial{milestone: m, state: ms, work: *ms.Work}
	tried := slices.ContainsFunc(j.ownCriteria(m), j.needsPeer)
	if tried {
		if holds, err := j.try(ctx, t); !holds {
			return err
		}
	}
	j.merging.Lock()
	defer j.merging.Unlock()
	for {
		if !tried || t.work.Base != j.tip() {
			if holds, err := j.try(ctx, t); !holds {
				return err
			}
		}
		err := j.fold(ctx, t)
		if !errors.Is(err, workspace.ErrRefMoved) {
			return err
		}
		if adoptErr := j.adopt(ctx); adoptErr != nil || j.tip() == t.work.Base {
			return errors.Join(err, adoptErr)
		}
	}
}

// try merges the work onto the branch's tip and examines the result. If that
// does not hold, try has logged why.
func (j *judge) try(ctx context.Context, t *trial) (holds bool, err error) {
	tip := j.tip()
	merged := workspace.Merged{Commit: tip}
	if t.work.Commit != t.work.Base {
		if merged, err = j.repo.Merge(ctx, tip, t.work.Commit, j.message(t.milestone, t.work)); err != nil {
			return false, err
		}
	}
	moved := merged.Commit != t.work.Commit
	earlier := opinions(t.evidence)
	if t.state.Fold != nil {
		// New work needs a new opinion, except on what is judged at the first fold alone.
		for id, o := range query(j.session, foldedOpinions) {
			if c, _ := j.spec.Criterion(id); c.Timing == spec.Once || t.work.Commit == t.work.Base {
				earlier[id] = o
			}
		}
	}
	if t.work.Base != tip {
		t.work.Claims = nil // They were about another tree.
	}
	t.work.Commit, t.work.Base = merged.Commit, tip
	if len(merged.Conflicts) == 0 {
		if err := j.examine(ctx, t, earlier); err != nil || t.holds() {
			return err == nil, err
		}
	}
	if moved {
		ref := j.workRef(t.milestone.ID, t.state.Attempt) + "-merged"
		if err := j.repo.UpdateRefs(ctx, workspace.RefUpdate{Name: ref, Old: workspace.Any, New: merged.Commit}); err != nil {
			return false, err
		}
	}
	if len(merged.Conflicts) > 0 {
		return false, j.emit(ctx, t.milestone.ID, event.Conflicted{Commit: merged.Commit, Base: tip, Files: merged.Conflicts})
	}
	return false, j.reject(ctx, t)
}

// examine runs the checks and, if they pass, has the peer read what it has not read yet.
func (j *judge) examine(ctx context.Context, t *trial, earlier map[string]opinion) (err error) {
	if t.fault, err = j.faultIn(ctx, t); err != nil {
		return err
	}
	if t.evidence, t.broken, err = j.checkWork(ctx, t); err != nil || !t.holds() {
		return err
	}
	t.undecided, err = j.review(ctx, t, earlier)
	return err
}

// faultIn finds what is wrong with work whatever its checks may say.
func (j *judge) faultIn(ctx context.Context, t *trial) (string, error) {
	for _, name := range t.state.Conflicts {
		data, err := j.repo.ReadFile(ctx, t.work.Commit, name)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return "", err
		}
		if body := "\n" + string(data); strings.Contains(body, "\n<<<<<<< ") || strings.Contains(body, "\n>>>>>>> ") {
			return name + " still holds conflict markers", nil
		}
	}
	own := j.ownCriteria(t.milestone)
	switch {
	case t.work.Cut != "" && !slices.ContainsFunc(own, func(c spec.Criterion) bool { return !c.Manual && c.Timing != spec.Always }):
		return "no criterion could show that the work is whole", nil
	case t.work.Commit == t.work.Base && t.state.Fold == nil && slices.ContainsFunc(own, j.isFeedback):
		return "nothing was changed", nil
	default:
		return "", nil
	}
}

func (j *judge) reject(ctx context.Context, t *trial) error {
	for i := range t.evidence {
		if ev := &t.evidence[i]; unconfirmed(ev.Result) {
			ev.Verdict, ev.Reason = check.Pending, "no peer has judged it yet"
		}
	}
	results, err := j.record.Reject(ctx, t.milestone.ID, t.state.Attempt, slices.Concat(t.evidence, t.broken))
	if err != nil {
		return err
	}
	var reasons []string
	if t.work.Cut != "" {
		reasons = append(reasons, "the author "+t.work.Cut)
	}
	if t.fault != "" {
		reasons = append(reasons, t.fault)
	}
	if failed := event.Blocking(results); len(failed) > 0 {
		reasons = append(reasons, describe(failed))
	}
	if len(reasons) == 0 {
		reasons = append(reasons, "the author answered blocked")
	}
	return j.emit(ctx, t.milestone.ID, event.Rejected{
		Commit: t.work.Commit, Base: t.work.Base, Reason: strings.Join(reasons, "; "), Results: results, Undecided: t.undecided,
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

func (j *judge) fold(ctx context.Context, t *trial) error {
	if j.options.Fence != nil {
		if err := j.options.Fence(ctx); err != nil {
			return err
		}
	}
	fold := j.newFold(t.state, t.work)
	fold.Reviewed = slices.ContainsFunc(t.evidence, func(ev record.Evidence) bool { return ev.Peer != "" })
	fold, err := j.record.Fold(ctx, fold, t.evidence, j.milestoneReport(t))
	if err != nil {
		return err
	}
	return j.emit(context.WithoutCancel(ctx), fold.Milestone, fold)
}

func (j *judge) milestoneReport(t *trial) record.Report {
	report := record.Report{Contradictions: j.findings.Contradictions()}
	j.mu.Lock()
	defer j.mu.Unlock()
	for _, call := range j.state.Calls {
		if call.Milestone != t.milestone.ID {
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

func anyBlocks(evidence []record.Evidence) bool {
	return slices.ContainsFunc(evidence, func(ev record.Evidence) bool { return ev.Verdict.Blocks() })
}
