package run

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"time"

	"lead/internal/check"
	"lead/internal/event"
	"lead/internal/record"
	"lead/internal/spec"
	"lead/internal/text"
	"lead/internal/workspace"
)

// trial is a milestone's work on one base, and what was found of it.
type trial struct {
	milestone spec.Milestone
	state     *Milestone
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

// judge folds a milestone's work or rejects it. The peer is slow, so it reads
// the work before the milestone queues for the branch; if the branch moves
// meanwhile, the checks run again on the merged tree.
func (e *engine) judge(ctx context.Context, m spec.Milestone, state *Milestone) error {
	t := &trial{milestone: m, state: state, work: *state.work}
	tried := slices.ContainsFunc(e.ownCriteria(m), e.needsPeer)
	if tried {
		if holds, err := e.try(ctx, t); !holds {
			return err
		}
	}
	e.merging.Lock()
	defer e.merging.Unlock()
	for {
		if !tried || t.work.Base != e.tip() {
			if holds, err := e.try(ctx, t); !holds {
				return err
			}
		}
		err := e.fold(ctx, t)
		if !errors.Is(err, workspace.ErrRefMoved) {
			return err
		}
		if adoptErr := e.adopt(ctx); adoptErr != nil || e.tip() == t.work.Base {
			return errors.Join(err, adoptErr)
		}
	}
}

// try merges the work onto the branch's tip and examines the result. If that
// does not hold, try has logged why.
func (e *engine) try(ctx context.Context, t *trial) (holds bool, err error) {
	tip := e.tip()
	merged := workspace.Merged{Commit: tip}
	if t.work.Commit != t.work.Base {
		if merged, err = e.repo.Merge(ctx, tip, t.work.Commit, e.message(t.milestone, t.work)); err != nil {
			return false, err
		}
	}
	moved := merged.Commit != t.work.Commit
	earlier := opinions(t.evidence)
	if t.state.Fold != nil {
		// New work needs a new opinion, except on what is judged at the first fold alone.
		for id, o := range look(e, (*State).opinions) {
			if c, _ := e.spec.Criterion(id); c.Timing == spec.Once || t.work.Commit == t.work.Base {
				earlier[id] = o
			}
		}
	}
	if t.work.Base != tip {
		t.work.Claims = nil // They were about another tree.
	}
	t.work.Commit, t.work.Base = merged.Commit, tip
	if len(merged.Conflicts) == 0 {
		if err := e.examine(ctx, t, earlier); err != nil || t.holds() {
			return err == nil, err
		}
	}
	if moved {
		ref := e.workRef(t.milestone.ID, t.state.Attempt) + "-merged"
		if err := e.repo.UpdateRefs(ctx, workspace.RefUpdate{Name: ref, Old: workspace.Any, New: merged.Commit}); err != nil {
			return false, err
		}
	}
	if len(merged.Conflicts) > 0 {
		return false, e.emit(ctx, t.milestone.ID, event.Conflicted{Commit: merged.Commit, Base: tip, Files: merged.Conflicts})
	}
	return false, e.reject(ctx, t)
}

// examine runs the checks and, if they pass, has the peer read what it has not read yet.
func (e *engine) examine(ctx context.Context, t *trial, earlier map[string]opinion) (err error) {
	if t.fault, err = e.faultIn(ctx, t); err != nil {
		return err
	}
	if t.evidence, t.broken, err = e.checkWork(ctx, t); err != nil || !t.holds() {
		return err
	}
	t.undecided, err = e.review(ctx, t, earlier)
	return err
}

// faultIn finds what is wrong with work whatever its checks may say.
func (e *engine) faultIn(ctx context.Context, t *trial) (string, error) {
	for _, name := range t.state.conflicts {
		data, err := e.repo.ReadFile(ctx, t.work.Commit, name)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return "", err
		}
		if body := "\n" + string(data); strings.Contains(body, "\n<<<<<<< ") || strings.Contains(body, "\n>>>>>>> ") {
			return name + " still holds conflict markers", nil
		}
	}
	own := e.ownCriteria(t.milestone)
	switch {
	case t.work.Cut != "" && !slices.ContainsFunc(own, func(c spec.Criterion) bool { return !c.Manual && c.Timing != spec.Always }):
		return "no criterion could show that the work is whole", nil
	case t.work.Commit == t.work.Base && t.state.Fold == nil && slices.ContainsFunc(own, e.isFeedback):
		return "nothing was changed", nil
	default:
		return "", nil
	}
}

func (e *engine) reject(ctx context.Context, t *trial) error {
	for i := range t.evidence {
		if ev := &t.evidence[i]; unconfirmed(ev.Result) {
			ev.Verdict, ev.Reason = check.Pending, "no peer has judged it yet"
		}
	}
	results, err := e.record.Reject(ctx, t.milestone.ID, t.state.Attempt, slices.Concat(t.evidence, t.broken))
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
	return e.emit(ctx, t.milestone.ID, event.Rejected{
		Commit: t.work.Commit, Base: t.work.Base, Reason: strings.Join(reasons, "; "), Results: results, Undecided: t.undecided,
	})
}

// describe says in one line what failed.
func describe(failed []event.Result) string {
	first := failed[0]
	line := fmt.Sprintf("%s is %s: %s", first.Criterion, first.Verdict, text.Line(first.Reason, 240))
	if len(failed) > 1 {
		line += "; also " + text.Abridge(criterionIDs(failed[1:]))
	}
	return line
}

func (e *engine) fold(ctx context.Context, t *trial) error {
	if e.options.Fence != nil {
		if err := e.options.Fence(ctx); err != nil {
			return err
		}
	}
	fold, err := e.record.Fold(ctx, event.Folded{
		Milestone: t.milestone.ID, Commit: t.work.Commit, Base: t.work.Base, Attempt: t.state.Attempt, At: time.Now().UTC(),
		Reviewed: slices.ContainsFunc(t.evidence, func(ev record.Evidence) bool { return ev.Peer != "" }),
		Summary:  t.work.Summary, Handoff: t.work.Handoff,
	}, t.evidence, e.milestoneReport(t))
	if err != nil {
		return err
	}
	return e.emit(context.WithoutCancel(ctx), fold.Milestone, fold)
}

func (e *engine) milestoneReport(t *trial) record.Report {
	report := record.Report{Contradictions: e.findings.Contradictions()}
	e.mu.Lock()
	defer e.mu.Unlock()
	for _, call := range e.state.Calls {
		if call.Milestone != t.milestone.ID {
			continue
		}
		worker := record.Worker{Name: fmt.Sprintf("%s (%s)", call.Role, call.Agent), Scope: "read-only", Branch: "none", Outcome: call.Outcome}
		if call.Role == event.Author {
			worker.Scope, worker.Branch = fmt.Sprintf("attempt %d", call.Attempt), e.workRef(call.Milestone, call.Attempt)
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
