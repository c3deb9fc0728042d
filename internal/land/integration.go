package land

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"lead/internal/check"
	"lead/internal/problem"
	"lead/internal/project"
	"lead/internal/record"
	"lead/internal/spec"
	"lead/internal/spec/load"
	"lead/internal/text"
	"lead/internal/verify"
	"lead/internal/workspace"
)

// Integration merges the board's finished cards into the branch that the user
// has checked out. If that branch has moved, the merge must not break a check
// of any card that it brings.
func Integration(ctx context.Context, p *project.Project, o Options) (Result, error) {
	tip, ok, err := p.Repo.Resolve(ctx, workspace.BranchPrefix+record.IntegrationBranch)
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
	c := cargo{branch: record.IntegrationBranch, tip: tip, squashes: squashesOf("integration"), summary: "Land " + text.Count(len(cards), "card") + "\n"}
	var debt []string
	for _, card := range cards {
		c.summary += fmt.Sprintf("\n%s: %s", card.spec.ID, text.Line(card.spec.Title, 120))
		c.spare = append(c.spare, ownFiles(card.spec)...)
		for _, r := range card.ledger.Final.Results {
			if r.Verdict == check.Debt {
				debt = append(debt, card.spec.ID+" "+r.Criterion)
			}
		}
	}
	c.recheck = func(ctx context.Context, commit string) ([]Failure, error) {
		return brokenBy(ctx, p, cards, tip, commit)
	}
	result, err := deliver(ctx, p, c, o)
	result.Debt = debt
	return result, err
}

// card is a finished SPEC with the checks that its evidence ref pins.
type card struct {
	spec   *spec.Spec
	ledger record.Ledger
}

// cardsOn returns the SPECs whose work tip holds and the user's branch does not.
func cardsOn(ctx context.Context, p *project.Project, tip string) ([]card, error) {
	refs, err := p.Repo.Refs(ctx, record.AllRefs)
	if err != nil {
		return nil, err
	}
	arriving, err := p.Repo.Between(ctx, "HEAD", tip)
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
		// Checks may read the SPEC's files, which only the checkout has.
		if written, err := load.Spec(p.Root, pinned.Path); err == nil && written.ID == id {
			pinned.Files, pinned.ChecksPath = written.Files, written.ChecksPath
		}
		cards = append(cards, card{pinned, ledger})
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
		after, err := c.check(ctx, p, verifier, criteria, merged)
		if err != nil {
			return nil, err
		}
		for i, ev := range after {
			if ev.Verdict == check.Pass {
				continue
			}
			before, err := c.check(ctx, p, verifier, criteria[i:i+1], tip)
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

// check takes every file of commit on trust: each was judged when its card was.
func (c card) check(ctx context.Context, p *project.Project, verifier *verify.Verifier, criteria []spec.Criterion, commit string) ([]record.Evidence, error) {
	origin := c.ledger.Start.Base
	changes, err := p.Repo.Changes(ctx, origin, commit)
	if err != nil {
		return nil, err
	}
	return verifier.Verify(ctx, verify.Request{Spec: c.spec, Criteria: criteria, Commit: commit, Base: commit, Origin: origin, Vouched: changes, Final: true})
}
