package land

import (
	"context"

	"lead/internal/git"
	"lead/internal/project"
	"lead/internal/record"
	"lead/internal/run/state"
)

// Finished is the board's finished work that the user's branch lacks: what Integration would land.
type Finished struct {
	Work Range
	Runs []*state.Run
}

// Ready reports whether there is work, and all of it can land.
func (f Finished) Ready() bool {
	for _, st := range f.Runs {
		if st.Readiness().Merge == state.NotReady {
			return false
		}
	}
	return len(f.Runs) > 0
}

// Unlanded returns the finished work. It changes nothing.
func Unlanded(ctx context.Context, p *project.Project) (f Finished, err error) {
	tip, ok, err := p.Repo.Refs.Resolve(ctx, git.BranchPrefix+record.IntegrationBranch)
	if !ok {
		return f, err
	}
	if landed, err := p.Repo.History.IsAncestor(ctx, tip, "HEAD"); landed || err != nil {
		return f, err
	}
	cards, err := cardsOn(ctx, p, tip)
	if err != nil {
		return f, err
	}
	head, err := p.Repo.Refs.Head(ctx)
	if err != nil {
		return f, err
	}
	l := landing{repo: p.Repo, head: head, source: source{tip: tip, squashes: record.Squashes("integration")}}
	squashed, err := l.lastSquashed(ctx)
	if err != nil || squashed == tip {
		return f, err
	}
	base, err := baseOfCards(ctx, p.Repo, cards, tip, squashed)
	if err != nil {
		return f, err
	}
	for _, c := range cards {
		if landed, err := p.Repo.History.IsAncestor(ctx, c.ledger.Final.Commit, base); err != nil {
			return f, err
		} else if landed {
			continue
		}
		st, err := c.state(ctx, p)
		if err != nil {
			return f, err
		}
		if st.Readiness().Merge != state.Landed {
			f.Runs = append(f.Runs, st)
		}
	}
	f.Work, err = between(ctx, p.Repo, base, tip)
	return f, err
}

// baseOfCards returns the newest commit of the integration branch that is not work which has yet to land.
func baseOfCards(ctx context.Context, repo *git.Repo, cards []card, tip, squashed string) (string, error) {
	base, err := repo.History.MergeBase(ctx, "HEAD", tip)
	if err != nil {
		return "", err
	}
	later, err := upstreamOfCards(ctx, repo, cards, tip)
	if err != nil {
		return "", err
	}
	if squashed != "" {
		later = append(later, squashed)
	}
	for _, commit := range later {
		if newer, err := repo.History.IsAncestor(ctx, base, commit); err != nil {
			return "", err
		} else if newer {
			base = commit
		}
	}
	return base, nil
}
