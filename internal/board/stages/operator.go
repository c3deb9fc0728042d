package stages

import (
	"context"
	"strings"
	"time"

	"lead/internal/board"
	"lead/internal/event"
	"lead/internal/problem"
	"lead/internal/project"
	"lead/internal/run"
	"lead/internal/spec"
)

// PlanOf returns a card's SPEC, or nil if none has been written.
func PlanOf(ctx context.Context, p *project.Project, b *board.Board, id string) (*spec.Spec, error) {
	t, err := b.Task(ctx, id)
	if err != nil || t.Spec == "" || undrafted(p, t) {
		return nil, err
	}
	return loadSpec(p, t)
}

// Approve gives the kickoff approval, unless a planner is still changing the plan that was read.
func Approve(ctx context.Context, p *project.Project, b *board.Board, id string) (board.Card, error) {
	card, err := b.Card(ctx, id)
	if err != nil {
		return card, err
	}
	if card.State == board.Unapproved && run.Busy(p, card.Spec) {
		return card, problem.Input("the plan of %s is being amended; read it again when that is done", card.ID)
	}
	return b.Approve(ctx, id)
}

// Retry lets held cards flow again. A run that is blocked or halted is answered
// with a retry first, or it would hold its card again at once.
func Retry(ctx context.Context, p *project.Project, b *board.Board, ids ...string) (board.Cards, error) {
	stuck := map[string]*spec.Spec{}
	for _, id := range ids {
		card, err := b.Card(ctx, id)
		if err != nil {
			return nil, err
		}
		if card.State != board.Held {
			_, err := b.Retry(ctx, id) // The board says why not.
			return nil, err
		}
		if stuck[card.ID], err = stuckRun(ctx, p, b, card); err != nil {
			return nil, err
		}
	}
	for _, s := range stuck {
		if s == nil {
			continue
		}
		if _, err := run.Resolve(ctx, p, s, run.Answer{Action: event.Retry}, run.Options{}); err != nil {
			return nil, err
		}
	}
	return b.Each(ctx, ids, (*board.Board).Release)
}

// stuckRun returns the SPEC of a card whose run goes no further without a retry, or nil.
func stuckRun(ctx context.Context, p *project.Project, b *board.Board, card board.Card) (*spec.Spec, error) {
	s, err := PlanOf(ctx, p, b, card.ID)
	if s == nil || err != nil {
		return nil, nil // The lead finds what is wrong with the SPEC, and says so.
	}
	st, err := run.Load(ctx, p, s)
	switch {
	case err != nil:
		return nil, err
	case st.Status == event.StatusBlocked && st.AwaitsSignoff():
		return nil, problem.Input("%s waits for your sign-off, so there is nothing to retry", card.ID).Fix("lead status %s", run.Arg(s))
	case st.Status == event.StatusBlocked || st.Status == event.StatusHalted:
		return s, nil
	default:
		return nil, nil
	}
}

// backgroundID names the files of a board in the background. No SPEC's id begins with a dot.
const backgroundID = ".board"

// Start leads the board, with its sessions, in a process that outlives this one.
// It stays for a moment, so that a refusal still reaches the user.
func Start(ctx context.Context, p *project.Project, layout board.Layout, flags []string) error {
	if Started(p) {
		return problem.Input("the board has been started already")
	}
	args := append(strings.Fields(layout.String()), "--spawn", "--json")
	never := func(event.Event) bool { return false }
	return run.Background{Spec: backgroundID, Args: append(args, flags...), UnderWay: never, Patience: time.Second}.Start(ctx, p)
}

// Started reports whether the process of Start is alive.
func Started(p *project.Project) bool { return run.Busy(p, backgroundID) }

// Stop ends the process of Start. Its sessions save their work, and hand back their cards.
func Stop(ctx context.Context, p *project.Project) error { return run.Dismiss(ctx, p, backgroundID) }

// Farewell returns the error with which the process of Start ended, unless that was before since.
func Farewell(p *project.Project, since time.Time) string {
	return run.Farewell(p, backgroundID, since)
}
