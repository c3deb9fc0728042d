package land

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"lead/internal/check"
	"lead/internal/event"
	"lead/internal/git"
	"lead/internal/problem"
	"lead/internal/project"
	"lead/internal/record"
	"lead/internal/run"
	"lead/internal/run/state"
	"lead/internal/spec"
	"lead/internal/text"
	"lead/internal/verdict"
	"lead/internal/verify"
)

// Integration merges the board's finished cards into the branch that the user
// has checked out. If that branch has moved, the merge must not break a check
// of any card that it brings.
func Integration(ctx context.Context, p *project.Project, o Options) (Result, error) {
	tip, ok, err := p.Repo.Refs.Resolve(ctx, git.BranchPrefix+record.IntegrationBranch)
	if err != nil {
		return Result{}, err
	}
	if !ok {
		return Result{}, problem.Input("there is no branch %s: no card has been finished here", record.IntegrationBranch).Fix("lead card list")
	}
	cards, err := cardsOn(ctx, p, tip)
	if err != nil {
		return Result{}, err
	}
	l, err := newLanding(ctx, p.Repo, record.IntegrationBranch, o)
	if err != nil {
		return Result{}, err
	}
	from := source{branch: record.IntegrationBranch, tip: tip, squashes: record.Squashes("integration"), summary: "Land " + text.Count(len(cards), "card") + "\n"}
	if from.upstream, err = upstreamOfCards(ctx, p.Repo, cards, tip); err != nil {
		return Result{}, err
	}
	from.recheck = func(ctx context.Context, commit string) ([]Failure, error) {
		return brokenBy(ctx, p, cards, tip, commit)
	}
	var debt []string
	notices := []event.MergeNotice{}
	for _, c := range cards {
		from.summary += fmt.Sprintf("\n%s: %s", c.spec.ID, text.Line(c.spec.Title, 120))
		from.spare = append(from.spare, ownFiles(c.spec)...)
		st, err := c.state(ctx, p)
		if err != nil {
			return Result{}, err
		}
		readiness := st.Readiness()
		if readiness.Merge == state.NotReady {
			return Result{}, notReady(c.spec.ID, readiness)
		}
		if plan, err := c.planUpdate(ctx, p); err != nil {
			return Result{}, err
		} else if plan != nil {
			from.plans = append(from.plans, plan)
		}
		for _, n := range readiness.Notices {
			notices = append(notices, event.MergeNotice{Kind: n.Kind, Text: c.spec.ID + ": " + n.Text})
		}
		for _, r := range c.ledger.Final.Results {
			if r.Verdict == check.Debt {
				debt = append(debt, c.spec.ID+" "+r.Criterion)
			}
		}
	}
	result, err := l.land(ctx, from)
	if err != nil {
		return Result{}, err
	}
	result.Debt, result.Notices = debt, notices
	if result.Outcome == Landed {
		for _, c := range cards {
			logLanding(ctx, p, c.spec.ID, event.Landed{Tip: c.ledger.Final.Commit, Onto: result.Onto, Commit: result.Commit})
		}
	}
	if result.Blocked() {
		return result, nil
	}
	return result, l.updateCheckout()
}

// card is a finished SPEC with the checks that its evidence ref pins.
type card struct {
	spec   *spec.Spec
	ledger record.Ledger
	// written is the SPEC as the checkout has it now, or nil.
	written *spec.Spec
}

// planUpdate returns nil if the card's SPEC is gone, or has since come to ask for more than was done.
func (c card) planUpdate(ctx context.Context, p *project.Project) (*planUpdate, error) {
	if c.written == nil || !slices.ContainsFunc(c.written.Work(), func(m spec.Milestone) bool { return len(m.Boxes) > 0 }) {
		return nil, nil
	}
	st, err := run.Load(ctx, p, c.written)
	if err != nil || st.Status != event.StatusDone || st.Tip != c.ledger.Final.Commit {
		return nil, err
	}
	return newPlanUpdate(ctx, p.Repo, c.written, st)
}

// state is that of the card's run as the board merged it, whatever has become of its SPEC since.
func (c card) state(ctx context.Context, p *project.Project) (*state.Run, error) {
	// Without its files the SPEC counts as pinned, and its milestones, which have no text, as unchanged.
	pinned := *c.spec
	pinned.Files = nil
	st, err := run.LoadFrom(ctx, p, &pinned, nil)
	if err != nil {
		return nil, err
	}
	st.Status, st.Plan.Arg = event.StatusDone, text.ShellWord(c.spec.ID)
	return st, nil
}

// cardsOn returns the SPECs whose work tip holds and the user's branch does not.
func cardsOn(ctx context.Context, p *project.Project, tip string) ([]card, error) {
	refs, err := p.Repo.Refs.List(ctx, record.AllRefs)
	if err != nil {
		return nil, err
	}
	arriving, err := p.Repo.History.Between(ctx, "HEAD", tip)
	if err != nil {
		return nil, err
	}
	var cards []card
	for _, ref := range refs {
		id, _, _ := strings.Cut(strings.TrimPrefix(ref.Name, record.AllRefs), "/")
		if ref.Name != record.EvidenceRef(id) {
			continue
		}
		ledger, err := record.New(p.Repo, &spec.Spec{ID: id, Root: p.Root}).Read(ctx)
		if err != nil {
			return nil, err
		}
		if ledger.Final == nil || !arriving[ledger.Final.Commit] {
			continue
		}
		pinned, err := record.Pinned(ctx, p.Repo, id)
		if err != nil {
			return nil, err
		}
		c := card{spec: pinned, ledger: ledger}
		// Checks may read the SPEC's files, which only the checkout has.
		if written, err := run.Find(ctx, p.Root, pinned.Path); err == nil && written.ID == id {
			c.written, pinned.Files, pinned.ChecksPath = written, written.Files, written.ChecksPath
		}
		cards = append(cards, c)
	}
	return cards, nil
}

// brokenBy returns the checks that pass on tip and not on merged. One that a
// later card overruled passes on neither, and is not the merge's doing.
func brokenBy(ctx context.Context, p *project.Project, cards []card, tip, merged string) ([]Failure, error) {
	verifier, err := p.LenientVerifier(ctx)
	if err != nil {
		return nil, err
	}
	gates, err := verify.Gates(p.Config)
	if err != nil {
		return nil, err
	}
	var failures []Failure
	for _, c := range cards {
		criteria := slices.DeleteFunc(slices.Concat(c.spec.Criteria, gates), func(c spec.Criterion) bool {
			return c.Timing == spec.Once || c.Manual || len(c.Scripts) == 0
		})
		gates = nil // They are the same for every card.
		after, err := c.check(ctx, verifier, criteria, merged)
		if err != nil {
			return nil, err
		}
		for i, ev := range after {
			if ev.Verdict == check.Pass {
				continue
			}
			before, err := c.check(ctx, verifier, criteria[i:i+1], tip)
			if err != nil {
				return nil, err
			}
			if worsened(before[0].Verdict, ev.Verdict) {
				failures = append(failures, Failure{c.spec.ID, ev.Result})
			}
		}
	}
	return failures, nil
}

// check runs criteria on commit. It does not look for changed tests, since each change was judged with its own card.
func (c card) check(ctx context.Context, verifier *verify.Verifier, criteria []spec.Criterion, commit string) ([]record.Evidence, error) {
	facts, err := verifier.Verify(ctx, verify.Request{Spec: c.spec, Criteria: criteria, Commit: commit, Origin: c.ledger.Start.Base, Final: true})
	return verdict.OfCommands(facts), err
}
