package run

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"

	"github.com/google/renameio/v2"
	"golang.org/x/sync/errgroup"

	"lead/internal/check"
	"lead/internal/config"
	"lead/internal/crew"
	"lead/internal/event"
	"lead/internal/project"
	"lead/internal/role"
	"lead/internal/spec"
	"lead/internal/spec/load"
	"lead/internal/text"
)

// bindBatch is how many criteria one binder is asked about.
const bindBatch = 25

// Bind has a binder propose checks for every criterion that commands do not
// decide, writes those that are sound to the checks file, and returns the SPEC with them.
func Bind(ctx context.Context, p *project.Project, s *spec.Spec, o Options) (*spec.Spec, error) {
	if err := needCriteria(s); err != nil {
		return nil, err
	}
	_, err := hold(ctx, p, s, o, func(e *engine) (err error) {
		base := e.origin()
		if base == "" {
			if base, err = e.repo.Head(ctx); err != nil {
				return err
			}
		}
		if err := e.equip(ctx); err != nil {
			return err
		}
		err = e.propose(ctx, base, slices.DeleteFunc(slices.Clone(s.Criteria), func(c spec.Criterion) bool { return !bindable(c) }))
		s = e.written
		return err
	})
	return s, err
}

func bindable(c spec.Criterion) bool {
	return c.Kind() != spec.Mechanical && c.Origin == spec.FromSpec && !c.Manual
}

// unbound returns the criteria about which no binder has been asked.
func (e *engine) unbound() []spec.Criterion {
	return slices.DeleteFunc(slices.Clone(e.written.Criteria), func(c spec.Criterion) bool {
		return !bindable(c) || e.state.bound[c.ID].Wording == c.Wording() || e.state.milestone(c.Milestone).settled()
	})
}

func (e *engine) bind(ctx context.Context) error {
	if err := e.propose(ctx, e.origin(), e.unbound()); err != nil {
		return err
	}
	return e.pin(ctx)
}

// binding is what became of one criterion.
type binding struct {
	event.Bound
	script string
}

func (e *engine) propose(ctx context.Context, base string, criteria []spec.Criterion) error {
	batches := slices.Collect(slices.Chunk(criteria, bindBatch))
	bindings := make([][]binding, len(batches))
	binders, bindCtx := errgroup.WithContext(ctx)
	binders.SetLimit(config.MaxParallel)
	for i, batch := range batches {
		binders.Go(func() (err error) {
			bindings[i], err = e.askBinder(bindCtx, base, batch)
			return err
		})
	}
	if err := binders.Wait(); err != nil {
		return err
	}
	var proposals []load.Proposal
	for _, b := range slices.Concat(bindings...) {
		// Logged first, since a check that is pinned without its Guard would go unreviewed.
		if err := e.emit(ctx, "", b.Bound); err != nil {
			return err
		}
		if b.Refusal == "" {
			proposals = append(proposals, load.Proposal{Criterion: b.Criterion, Script: b.script})
		}
	}
	if len(proposals) == 0 {
		return nil
	}
	return e.writeChecks(proposals)
}

func (e *engine) askBinder(ctx context.Context, base string, criteria []spec.Criterion) ([]binding, error) {
	brief := role.BinderBrief{Criteria: criteria}
	for _, m := range e.spec.Work() {
		if slices.ContainsFunc(criteria, func(c spec.Criterion) bool { return c.Milestone == m.ID || c.Unassigned }) {
			brief.Milestones = append(brief.Milestones, m)
		}
	}
	answer, err := crew.ReadOnly[role.BinderReply](ctx, e.crew, base, crew.Call{Brief: brief, Criteria: ids(criteria)}, nil)
	if err != nil {
		return nil, err
	}
	bindings := make([]binding, len(criteria))
	for i, c := range criteria {
		b := binding{Bound: event.Bound{Criterion: c.ID, Wording: c.Wording()}}
		for _, proposal := range answer.Reply.Checks {
			if strings.EqualFold(proposal.Criterion, c.ID) {
				b.script = strings.TrimSpace(b.script + "\n" + proposal.Script)
			}
		}
		switch {
		case answer.Fault != "":
			b.Refusal = "the binder " + answer.Fault
		case b.script == "":
			b.Refusal = "the binder proposed no check"
		default:
			if b.Guard, err = e.tryProposal(ctx, base, c, b.script); err != nil {
				b.Refusal = "the proposed check was refused: " + text.Line(err.Error(), 300)
			}
		}
		bindings[i] = b
	}
	return bindings, ctx.Err()
}

// tryProposal returns why a script is no fit check, or whether it already passes on the base.
func (e *engine) tryProposal(ctx context.Context, base string, c spec.Criterion, source string) (guard bool, err error) {
	script, err := check.Parse(source)
	if err != nil {
		return false, err
	}
	if flaws := script.Flaws(); len(flaws) > 0 {
		return false, errors.New(flaws[0].Text)
	}
	if !script.Mechanical() {
		return false, errors.New("its commands do not decide it")
	}
	request := e.request("", base, base)
	c.Scripts = []check.Script{script}
	request.Origin, request.Criteria = base, []spec.Criterion{c}
	if _, err := e.verifier.Preflight(ctx, request); err != nil {
		return false, err
	}
	onBase, err := e.verifier.Try(ctx, e.spec, script, base)
	if err != nil || onBase.Verdict != check.Pass {
		return false, err
	}
	// It guards what is there already, or else it passes whatever is there.
	nothing, err := e.repo.CommitFiles(ctx, "", "An empty project", nil)
	if err != nil {
		return false, err
	}
	if onNothing, err := e.verifier.Try(ctx, e.spec, script, nothing); err == nil && onNothing.Verdict == check.Pass {
		return false, errors.New("it could never fail: it passes on the base and in an empty folder alike")
	}
	return true, nil
}

// writeChecks adds proposals to the checks file, and reads the SPEC again.
func (e *engine) writeChecks(proposals []load.Proposal) error {
	s := e.written
	existing, err := os.ReadFile(s.ChecksPath)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if err := renameio.WriteFile(s.ChecksPath, load.AppendChecks(existing, s, proposals), 0o644); err != nil {
		return fmt.Errorf("write the proposed checks: %w", err)
	}
	if s, err = load.Spec(s.Root, s.Path); err != nil {
		return err
	}
	e.use(s)
	e.crew = e.newCrew()
	return nil
}
