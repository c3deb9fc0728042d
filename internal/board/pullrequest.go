package board

import (
	"context"
	"fmt"
	"slices"
	"time"

	"lead/internal/event"
)

// pollsAtOnce is low because GitHub limits concurrent requests.
const pollsAtOnce = 2

// PullRequests puts finished cards before their reviewers. Errors count as a Reviewer's do.
type PullRequests interface {
	// Publish opens or updates a card's pull request, after its sync was accepted, and
	// returns the URL. It returns "" for a card that the review has merged. It may be called again.
	Publish(ctx context.Context, t Task, fence Fence) (url string, err error)
	// Poll says what has become of the card's pull request.
	Poll(ctx context.Context, t Task) (Poll, error)
}

// PollKind says what a pull request calls for.
type PollKind int

const (
	// PollQuiet calls for nothing.
	PollQuiet PollKind = iota
	// PollMerged finishes the card.
	PollMerged
	// PollClosed drops it.
	PollClosed
	// PollChanged has commits or edits checked that people made.
	PollChanged
	// PollRevise has an author work on it, which uses one of its revisions.
	PollRevise
)

// Poll is one look at a pull request.
type Poll struct {
	Kind PollKind
	// Why says what was seen.
	Why string
	// Commit is the merge commit.
	Commit string
	// Revision is handed to the lane as Task.Revision.
	Revision string
}

// lastPoll is when a card's pull request was last read, and at which of its epochs.
type lastPoll struct {
	epoch int64
	at    time.Time
}

// startPolls reads each pull request whose card has moved, or whose interval has passed.
// A held card's is read too, since people may merge or close it all the same.
func (sc *scheduler) startPolls(ctx context.Context, s snapshot) {
	running := 0
	for _, op := range sc.operations {
		if op.poll {
			running++
		}
	}
	// Those that have waited longest go first, so that none starves.
	cards := slices.Clone(s.picked)
	slices.SortStableFunc(cards, func(a, b entry) int { return sc.polls[a.ID].at.Compare(sc.polls[b.ID].at) })
	for _, e := range cards {
		op, busy := sc.operations[e.ID]
		last := sc.polls[e.ID]
		switch {
		case e.PullRequest == "" || e.State != Published && e.State != Held:
			if op.poll {
				op.cancel() // It may be waiting for a rate limit.
			}
		case !busy && running < pollsAtOnce && (last.epoch != e.epoch || s.now.Sub(last.at) >= sc.PollInterval && sc.othersMove(s)):
			running++
			sc.polls[e.ID] = lastPoll{e.epoch, s.now}
			sc.start(ctx, e, operation{poll: true}, func(ctx context.Context) error { return sc.poll(ctx, e) })
		}
	}
}

// othersMove is false when a lead that is to end once it is idle has only pull requests
// left. It has read each of them then, and does not wait for their reviewers.
func (sc *scheduler) othersMove(s snapshot) bool {
	return !sc.UntilIdle || slices.ContainsFunc(s.picked, func(e entry) bool { return e.State == Working || e.State == InReview })
}

func (sc *scheduler) poll(ctx context.Context, e entry) error {
	poll, err := sc.PullRequests.Poll(ctx, e.task())
	if err != nil || poll.Kind == PollQuiet {
		return err
	}
	stamp, err := sc.Reviewer.Stamp(ctx, e.task())
	if err != nil {
		return err
	}
	return sc.updateIfUnchanged(ctx, e, func(c *change) error {
		switch {
		case poll.Kind == PollMerged:
			c.log(event.CardMoved{From: string(c.Column), To: string(Done), Read: []string{poll.Why}})
			c.Column, c.State, c.Held, c.delivered = Done, Merged, "", poll.Commit
		case poll.Kind == PollClosed:
			c.toBacklog(Dropped, fmt.Sprintf("%s\n  to go on: gh pr reopen %s && lead card undrop %s", droppedFor(poll.Why), c.PullRequest, c.ID))
			c.PullRequest, c.revision, c.revisions = "", "", 0
			c.logAction("dropped", poll.Why)
		case poll.Kind == PollRevise && c.revisions >= sc.MaxRevisions:
			c.hold(fmt.Sprintf("%s, and the board has used all the revisions that `attempts` allows (%d)\n  lead card retry %s", poll.Why, c.revisions, c.ID), stamp, nil)
		default:
			if poll.Kind == PollRevise {
				c.revisions++
			}
			c.Column, c.revision = Run, poll.Revision
			c.requeue()
			c.logAction("sent back", poll.Why)
		}
		return nil
	})
}

// publish frees the card's session while its reviewers have it.
func (c *change) publish(url string, read []string) {
	c.State, c.PullRequest, c.failures = Published, url, 0
	c.Held = "waits for its pull request to be merged: " + url
	c.epoch++
	c.log(event.CardHeld{Column: string(c.Column), Reason: c.Held, Read: read})
}
