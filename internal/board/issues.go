package board

import (
	"context"

	"lead/internal/store"
	"lead/internal/text"
)

// Issue is an item of a tracker.
type Issue struct {
	URL, Text string
	// Trusted is set if its author has write access.
	Trusted bool
}

// ImportIssues adds a card for each issue that has never had one, all or none.
func (b *Board) ImportIssues(ctx context.Context, issues []Issue) (result Imported, err error) {
	items := make([]entry, len(issues))
	for i, issue := range issues {
		items[i] = entry{Card: Card{Column: Backlog, State: Queued, Issue: issue.URL, Untrusted: !issue.Trusted}, origin: issue.URL}
		const roomForGap = 100
		if err := (Draft{Text: text.Clip(issue.Text, maxText-roomForGap)}).applyTo(&items[i]); err != nil {
			return result, err
		}
	}
	err = b.store.Write(ctx, func(tx store.Tx) (err error) {
		result, err = importNew(ctx, tx, items)
		return err
	})
	return result, err
}
