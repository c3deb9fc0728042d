package cli

import (
	"context"
	"slices"

	"lead/internal/board"
	"lead/internal/github"
	"lead/internal/land"
	"lead/internal/problem"
)

// importIssues adds the issues with these numbers or URLs, or else all open ones that have the labels.
func (d projectBoard) importIssues(ctx context.Context, names, labels []string) (board.Imported, error) {
	if len(names) > 0 && len(labels) > 0 {
		return board.Imported{}, problem.Input("choose issues by number or by --label, not both").Fix("lead card import --github --label ready")
	}
	tracker, err := land.GitHub(d.project).Tracker(ctx)
	if err != nil {
		return board.Imported{}, err
	}
	cards, err := d.Cards(ctx)
	if err != nil {
		return board.Imported{}, err
	}
	found, known := make([]github.Issue, len(names)), 0
	for i, name := range names {
		if found[i], err = tracker.Issue(ctx, name); err != nil {
			return board.Imported{}, err
		}
	}
	if len(names) == 0 {
		onBoard := func(url string) bool {
			return slices.ContainsFunc(cards, func(c board.Card) bool { return c.Issue == url })
		}
		if found, known, err = tracker.Open(ctx, labels, onBoard); err != nil {
			return board.Imported{}, err
		}
	}
	issues := make([]board.Issue, len(found))
	for i, issue := range found {
		issues[i] = board.Issue{URL: issue.URL, Text: issue.Text, Trusted: issue.Trusted}
	}
	result, err := d.ImportIssues(ctx, issues)
	result.Known += known
	return result, err
}
