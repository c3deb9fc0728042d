package land

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"lead/internal/check"
	"lead/internal/config"
	"lead/internal/event"
	"lead/internal/problem"
	"lead/internal/project"
	"lead/internal/record"
	"lead/internal/run"
	"lead/internal/run/state"
	"lead/internal/spec"
	"lead/internal/spec/naming"
	"lead/internal/text"
)

// Spec merges a finished run into the branch that the user has checked out. If
// that branch has moved, the merged tree has to pass the checks first.
func Spec(ctx context.Context, p *project.Project, s *spec.Spec, o Options) (Result, error) {
	st, err := auditedRun(ctx, p, s)
	if err != nil {
		return Result{}, err
	}
	l, err := newLanding(ctx, p.Repo, record.Branch(s.ID), o)
	if err != nil {
		return Result{}, err
	}
	landedHere := st.Landing != nil && st.Landing.Onto == l.onto && st.Readiness().Merge == state.Landed
	st.Landing = nil // Wherever the work went before, it has to be ready for whatever lands now.
	readiness := st.Readiness()
	if readiness.Merge == state.NotReady {
		if landedHere {
			return Result{Spec: s.ID, Outcome: AlreadyLanded, Branch: record.Branch(s.ID), Onto: l.onto, Commit: l.head, Notices: readiness.Notices}, nil
		}
		return Result{}, notReady(s.ID, readiness)
	}
	up, err := upstreamOfRun(ctx, p.Repo, st, l.onto)
	if err != nil {
		return Result{}, err
	}
	plan, err := newPlanUpdate(ctx, p.Repo, s, st)
	if err != nil {
		return Result{}, err
	}
	result, err := l.land(ctx, source{
		branch: record.Branch(s.ID), tip: st.Tip, upstream: up.tips, squashes: record.Squashes(s.ID),
		summary: summary(p.Config, s, st), spare: ownFiles(s), resume: st.Command(), plans: []*planUpdate{plan},
		recheck: func(ctx context.Context, commit string) ([]Failure, error) { return failuresOn(ctx, p, s, st, commit) },
	})
	if err != nil {
		return Result{}, err
	}
	result.Spec, result.Debt, result.Notices = s.ID, debtIDs(st), readiness.Notices
	if result.Outcome == Landed {
		logLanding(ctx, p, s.ID, event.Landed{Tip: st.Tip, Onto: result.Onto, Commit: result.Commit})
	}
	if result.Blocked() {
		return result, nil
	}
	return result, l.updateCheckout()
}

// failuresOn returns what held at the run's final check and does not on commit.
func failuresOn(ctx context.Context, p *project.Project, s *spec.Spec, st *state.Run, commit string) ([]Failure, error) {
	results, err := run.Recheck(ctx, p, s, commit)
	before := map[string]check.Verdict{}
	for _, r := range st.Final.Results {
		before[r.Criterion] = r.Verdict
	}
	var failures []Failure
	for _, r := range results {
		if !r.Verdict.Settled() || worsened(before[r.Criterion], r.Verdict) {
			failures = append(failures, Failure{s.ID, r})
		}
	}
	return failures, err
}

// worsened also counts a test that the work mended and the merge broke again,
// which the verifier takes for a known failure.
func worsened(before, after check.Verdict) bool {
	return before == check.Pass && after != check.Pass || before == check.Debt && !after.Settled()
}

// logLanding ignores a failure to log, since the landing has happened either way.
func logLanding(ctx context.Context, p *project.Project, id string, landed event.Landed) {
	_, _ = p.Store.Append(context.WithoutCancel(ctx), event.Event{Spec: id, Body: landed})
}

func startedRun(ctx context.Context, p *project.Project, s *spec.Spec) (*state.Run, error) {
	st, err := run.Load(ctx, p, s)
	if err == nil && st.Tip == "" {
		err = problem.Input("%s has not been run", s.ID).Fix("lead run %s", run.Arg(s))
	}
	return st, err
}

// auditedRun returns a run with its evidence restored from the ref, and all that was altered as its damage.
func auditedRun(ctx context.Context, p *project.Project, s *spec.Spec) (*state.Run, error) {
	st, err := startedRun(ctx, p, s)
	if err != nil || st.Status != event.StatusDone {
		return st, err
	}
	audit, err := record.New(p.Repo, s).Audit(ctx)
	st.Damage = audit.Damage
	return st, err
}

// notReady is the refusal of a run that cannot land.
func notReady(id string, r state.Readiness) error {
	var notices, ways []string
	for _, n := range r.Notices {
		notices = append(notices, fmt.Sprintf("\n  - %s: %s", n.Kind, n.Text))
	}
	for _, way := range r.Ways {
		ways = append(ways, way.Command)
	}
	return problem.Blocked("%s cannot land: %s%s", id, r.Why, strings.Join(notices, "")).Fix("%s", strings.Join(ways, "\n  or: "))
}

func ownFiles(s *spec.Spec) []string {
	files := slices.Clone(s.Files)
	for _, path := range []string{s.ProgressPath, s.ChecksPath, s.RevisionsPath} {
		if name, err := filepath.Rel(s.Root, path); err == nil {
			files = append(files, name)
		}
	}
	return files
}

// title names the run as a whole, in the user's form if they have one.
func title(cfg config.Config, s *spec.Spec) (subject string, trailers []string) {
	switch {
	case cfg.CommitMessage != "":
		return cfg.CommitMessage.Fill(naming.Of(s))
	case s.Title == "":
		return s.ID, nil
	default:
		return fmt.Sprintf("%s (%s)", text.Line(s.Title, 120), s.ID), nil
	}
}

// summary is the message of a squash for which the user gave none.
func summary(cfg config.Config, s *spec.Spec, st *state.Run) string {
	var b strings.Builder
	subject, trailers := title(cfg, s)
	b.WriteString(subject + "\n\n")
	for _, m := range st.Milestones {
		fmt.Fprintf(&b, "%s: %s\n", m.ID, text.Line(cmp.Or(m.Title, st.Plan.Title), 120))
	}
	if debt := debtIDs(st); len(debt) > 0 {
		fmt.Fprintf(&b, "\nAccepted as debt: %s\n", strings.Join(debt, ", "))
	}
	if st.Audit != nil && st.Audit.Accepted != "" {
		fmt.Fprintf(&b, "\nFailed audit accepted: %s\n", text.Line(st.Audit.Accepted, 200))
	}
	if len(trailers) > 0 {
		b.WriteString("\n" + strings.Join(trailers, "\n") + "\n")
	}
	return b.String()
}

func debtIDs(st *state.Run) []string {
	var ids []string
	for _, c := range append(st.Criteria(), st.Gates()...) {
		if c.Verdict == check.Debt {
			ids = append(ids, c.ID)
		}
	}
	return ids
}
