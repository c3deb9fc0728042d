package board

import (
	"context"
	"errors"

	"lead/internal/event"
)

// Task is one stage of one card.
type Task struct {
	Card
	// Stage is Plan, Run or Sync.
	Stage Column
	// Source is how the operator named the card's SPEC. It is empty when the
	// plan stage is to draft one, under the id in Spec.
	Source string
	// Base is the commit that the work starts from.
	Base string
	// Revision is that of the poll which sent the card back.
	Revision string
	// Delivered is the merge commit of its pull request, once there is one.
	Delivered string
	// Checkout is the lead's project root. A lane in the same clone uses it, because
	// the lane may have been started in a linked worktree, which lacks the SPECs.
	Checkout string
}

// Fence fails once the caller has lost its right to the card. It is asked
// before each step that the database cannot guard, such as moving a ref.
type Fence func(context.Context) error

// errFenced refuses a write on behalf of an epoch that is over.
var errFenced = errors.New("the card has been taken back")

// Worker does the stages, in a lane.
type Worker interface {
	// Work does a stage, or carries on with one that was cut short. A problem of
	// KindFailure is tried again; any other holds the card. Work calls watch with
	// each event, after the fact.
	Work(ctx context.Context, t Task, fence Fence, watch func(event.Event)) error
}

// Reviewer does the lead's work in the repository. As with a Worker, an error of
// KindFailure is tried again, and any other holds the card.
type Reviewer interface {
	// Prepare fills in a task's Spec and Base where they are empty.
	Prepare(ctx context.Context, t Task) (Task, error)
	// Review verifies the evidence for a stage and returns what it read, also
	// with an error. After the sync it merges the card. It may be called again
	// for a stage that it has accepted.
	Review(ctx context.Context, t Task, fence Fence) (read []string, err error)
	// Stamp returns a digest that changes when the operator does something that may end
	// a hold. It is empty while they run the SPEC by hand.
	Stamp(ctx context.Context, t Task) (string, error)
}

// Redo is the error of a review that wants the same stage done again.
type Redo struct{ Why string }

func (r Redo) Error() string { return r.Why }

// Transport copies a card's SPEC, branch and evidence between clones. Each clone
// sends to a ref of its own, so a lane that is locked out overwrites nothing.
type Transport interface {
	Send(ctx context.Context, t Task) error
	Fetch(ctx context.Context, t Task, clone string) error
	// Publish puts a merged card's refs and the integration branch on the remote
	// under their own names, for people to fetch.
	Publish(ctx context.Context, t Task) error
}
