// Package bind has a read-only agent propose checks for criteria that commands
// do not decide, and keeps only the proposals that could tell right from wrong.
package bind

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"lead/internal/check"
	"lead/internal/config"
	"lead/internal/crew"
	"lead/internal/event"
	"lead/internal/git"
	"lead/internal/role"
	"lead/internal/spec"
	"lead/internal/spec/load"
	"lead/internal/spec/prose"
	"lead/internal/text"
	"lead/internal/verify"
)

// batchSize is how many criteria one agent is asked about.
const batchSize = 25

// Binder proposes checks for the criteria of Spec, and tries them on Base.
type Binder struct {
	Spec     *spec.Spec
	Base     string
	Repo     *git.Repo
	Crew     *crew.Crew
	Verifier *verify.Verifier
}

// Binding is what became of one criterion.
type Binding struct {
	event.Bound
	Script string
	// Milestone is where the binder placed a criterion that no milestone names.
	Milestone string
}

// Wants reports whether a binder could improve on how c is decided.
func Wants(c spec.Criterion) bool {
	return c.Kind() != spec.Mechanical && c.Origin == spec.FromSpec && !c.Manual
}

// Accepted returns the bindings that are to go into the checks file.
func Accepted(bindings []Binding) []load.Proposal {
	var proposals []load.Proposal
	for _, b := range bindings {
		if b.Refusal != "" {
			b.Script = ""
		}
		if b.Script != "" || b.Milestone != "" {
			proposals = append(proposals, load.Proposal{Criterion: b.Criterion, Script: b.Script, Milestone: b.Milestone})
		}
	}
	return proposals
}

// Propose returns a binding for each criterion.
func (b Binder) Propose(ctx context.Context, criteria []spec.Criterion) ([]Binding, error) {
	batches := slices.Collect(slices.Chunk(criteria, batchSize))
	bindings := make([][]Binding, len(batches))
	agents, ctx := errgroup.WithContext(ctx)
	agents.SetLimit(config.MaxParallel)
	for i, batch := range batches {
		agents.Go(func() (err error) {
			bindings[i], err = b.ask(ctx, batch)
			return err
		})
	}
	if err := agents.Wait(); err != nil {
		return nil, err
	}
	return slices.Concat(bindings...), nil
}

func (b Binder) ask(ctx context.Context, criteria []spec.Criterion) ([]Binding, error) {
	brief := role.BinderBrief{Criteria: criteria}
	for _, m := range b.Spec.Work() {
		if slices.ContainsFunc(criteria, func(c spec.Criterion) bool { return c.Milestone == m.ID || c.Unassigned }) {
			brief.Milestones = append(brief.Milestones, m)
		}
	}
	for _, c := range criteria {
		if load.Placeable(c) {
			brief.Unplaced = append(brief.Unplaced, c.ID)
		}
	}
	answer, err := crew.ReadOnly[role.BinderReply](ctx, b.Crew, b.Base, crew.Call{Brief: brief, Criteria: spec.IDs(criteria)}, nil)
	if err != nil {
		return nil, err
	}
	bindings := make([]Binding, len(criteria))
	for i, c := range criteria {
		binding := Binding{Bound: event.Bound{Criterion: c.ID, Wording: c.Wording()}}
		for _, proposal := range answer.Reply.Checks {
			if strings.EqualFold(proposal.Criterion, c.ID) {
				binding.Script = strings.TrimSpace(binding.Script + "\n" + proposal.Script)
				binding.Milestone = cmp.Or(b.placement(c, proposal.Milestone), binding.Milestone)
			}
		}
		switch {
		case answer.Fault != "":
			binding.Refusal = "the binder " + answer.Fault
		case binding.Script == "":
			binding.Refusal = "the binder proposed no check"
		default:
			if binding.Guard, err = b.Try(ctx, c, binding.Script); err != nil {
				binding.Refusal = "the proposed check was refused: " + text.Line(err.Error(), 300)
			}
		}
		bindings[i] = binding
	}
	return bindings, ctx.Err()
}

// placement returns the milestone that a binder named, if it exists and c may be moved.
func (b Binder) placement(c spec.Criterion, named string) string {
	for _, m := range b.Spec.Milestones {
		if load.Placeable(c) && strings.EqualFold(m.ID, named) {
			return m.ID
		}
	}
	return ""
}

// Try returns why source is no fit check for c, or whether it already passes on the base.
func (b Binder) Try(ctx context.Context, c spec.Criterion, source string) (guard bool, err error) {
	// This is how it will be read once it is in the checks file.
	script, err := prose.Parse(source)
	if err != nil {
		return false, err
	}
	if flaws := script.Flaws(); len(flaws) > 0 {
		return false, errors.New(flaws[0].Text)
	}
	if !script.Mechanical() {
		return false, errors.New("its commands do not decide it")
	}
	if canonical, err := check.Parse(source); err != nil || !canonical.Mechanical() {
		return false, errors.New("it is not in the canonical form, with each result on a `# expect:` line")
	}
	c.Scripts = []check.Script{script}
	if err := b.Verifier.Preflight(ctx, verify.AtStart(b.Spec, b.Base, []spec.Criterion{c})); err != nil {
		return false, err
	}
	onBase, err := b.Verifier.Try(ctx, b.Spec, script, b.Base)
	if err != nil || onBase.Verdict != check.Pass {
		return false, err
	}
	// It guards what is there already, or else it passes whatever is there.
	nothing, err := b.Repo.Commits.CommitFiles(ctx, "", "An empty project", nil)
	if err != nil {
		return false, err
	}
	if onNothing, err := b.Verifier.Try(ctx, b.Spec, script, nothing); err == nil && onNothing.Verdict == check.Pass {
		return false, errors.New("it could never fail: it passes on the base and in an empty folder alike")
	}
	return true, nil
}
