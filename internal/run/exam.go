package run

import (
	"context"
	"errors"
	"slices"
	"sync"

	"lead/internal/event"
	"lead/internal/examine"
	"lead/internal/run/state"
	"lead/internal/spec"
)

// exams has the examiner write held-out tests while the authors work.
type exams struct {
	*session
	// pinned has, for each criterion that is being examined, a channel that is closed once its tests are pinned.
	pinned map[string]chan struct{}
	// asked holds the criteria for which this process has called an examiner.
	asked map[string]bool
	// runs remembers how each test went on each commit.
	runs sync.Map
}

// revisions returns the user's: those of earlier runs, which the SPEC's folder keeps, and this run's.
func (x *exams) revisions() []string {
	own := query(x.session, (*state.Run).Revisions)
	earlier := slices.DeleteFunc(slices.Clone(x.spec.Revisions), func(words string) bool {
		return slices.ContainsFunc(own, func(revision string) bool { return spec.Words(revision) == spec.Words(words) })
	})
	return append(earlier, own...)
}

// enabled leaves out a sweep, whose one rule adds no behaviour to test.
func (x *exams) enabled() bool { return x.cfg.Examine && x.spec.Tier != spec.TierS && !x.spec.Sweeping }

// during calls work while the examiner writes the tests that the wanted milestones lack.
// The call in hand is then waited for, since it is paid for, unless the run cannot go on.
func (x *exams) during(ctx context.Context, wanted []spec.Milestone, work func() error) error {
	if !x.enabled() {
		return work()
	}
	sites, err := x.project.Sites(ctx)
	if err != nil {
		return err
	}
	examiner := examine.Examiner{
		Spec: x.spec, Revisions: x.revisions(), Base: x.origin(), Repo: x.repo, Sites: sites, Crew: x.crew, Verifier: x.verifier,
	}
	x.pinned = map[string]chan struct{}{}
	batches := slices.DeleteFunc(examine.Batches(x.spec, x.due()), func(batch []spec.Criterion) bool {
		return !slices.ContainsFunc(batch, func(c spec.Criterion) bool {
			return x.state.Milestone(c.Milestone).Settled() || slices.ContainsFunc(wanted, func(m spec.Milestone) bool { return m.ID == c.Milestone })
		})
	})
	for _, c := range slices.Concat(batches...) {
		x.pinned[c.ID] = make(chan struct{})
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	workEnded, logErr := make(chan struct{}), make(chan error, 1)
	go func() { logErr <- x.write(ctx, examiner, batches, workEnded) }()
	err = work()
	if close(workEnded); err != nil && !errors.Is(err, errEdited) {
		cancel()
	}
	return errors.Join(err, <-logErr)
}

// write makes one call after another, so that the first milestones' tests come first.
func (x *exams) write(ctx context.Context, examiner examine.Examiner, batches [][]spec.Criterion, workEnded <-chan struct{}) (err error) {
	for i, batch := range batches {
		if i == 0 || !closed(workEnded) && ctx.Err() == nil {
			if exam := examiner.Write(ctx, batch); ctx.Err() == nil {
				err = errors.Join(err, x.emit(ctx, "", exam))
				for id := range exam.Covers {
					x.asked[id] = true
				}
			}
		}
		for _, c := range batch {
			close(x.pinned[c.ID])
		}
	}
	return err
}

func closed(signal <-chan struct{}) bool {
	select {
	case <-signal:
		return true
	default:
		return false
	}
}

// due returns the criteria whose tests are missing, or were written from other words.
func (x *exams) due() []spec.Criterion {
	settled := func(c spec.Criterion) bool { return x.state.Milestone(c.Milestone).Settled() }
	if x.state.AllFolded() && x.state.FinalChecked() {
		return nil
	}
	// Work that was finished without an examiner gets none for a docs pass.
	finished := !slices.ContainsFunc(x.spec.Criteria, func(c spec.Criterion) bool { return !settled(c) })
	return slices.DeleteFunc(slices.Clone(x.spec.Criteria), func(c spec.Criterion) bool {
		switch exam := x.state.Exams[c.ID]; {
		case c.Manual, c.Timing == spec.Once && (settled(c) || !x.isFeedback(c)):
			return true
		case exam == nil:
			return finished
		default:
			return examine.Current(exam, x.spec, x.revisions(), c) && (!exam.Retry || x.asked[c.ID])
		}
	})
}

// testsOf returns a criterion's tests, once they are written.
func (x *exams) testsOf(ctx context.Context, criterion string) ([]examine.Test, error) {
	if pinned := x.pinned[criterion]; pinned != nil {
		select {
		case <-pinned:
		case <-ctx.Done():
		}
	}
	exam := query(x.session, func(st *state.Run) *event.Examined { return st.Exams[criterion] })
	if exam == nil || !x.enabled() {
		return nil, ctx.Err()
	}
	if c, _ := x.spec.Criterion(criterion); !examine.Current(exam, x.spec, x.revisions(), c) {
		return nil, ctx.Err()
	}
	return examine.TestsOf(exam, criterion), ctx.Err()
}

// publish puts the exams in force on the evidence ref, when the run is done.
func (x *exams) publish(ctx context.Context) error {
	var exams []event.Examined
	seen := map[*event.Examined]bool{}
	for _, c := range x.spec.Criteria {
		if exam := x.state.Exams[c.ID]; exam != nil && !seen[exam] {
			seen[exam], exams = true, append(exams, currentPart(exam, x.state))
		}
	}
	return examine.Publish(ctx, x.record, exams)
}

// currentPart returns an exam without the criteria that a later one covers.
func currentPart(exam *event.Examined, st *state.Run) event.Examined {
	part := *exam
	part.Covers = map[string]string{}
	for id, wording := range exam.Covers {
		if st.Exams[id] == exam {
			part.Covers[id] = wording
		}
	}
	part.Tests = slices.DeleteFunc(slices.Clone(exam.Tests), func(t event.HeldOutTest) bool { return st.Exams[t.Criterion] != exam })
	return part
}
