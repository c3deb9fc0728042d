package stages

import (
	"context"
	"slices"
	"time"

	"lead/internal/board"
	"lead/internal/crew"
	"lead/internal/event"
	"lead/internal/project"
)

// Equip gives a lead its Reviewer and Transport, once it is sure to be able to run checks.
func Equip(ctx context.Context, p *project.Project, b *board.Board, lead *board.Lead) error {
	upstream, err := upstreamOf(ctx, p.Repo)
	if err != nil {
		return err
	}
	if _, err := p.Sites(ctx); err != nil {
		return err
	}
	notify := func(card, text string) {
		lead.Watch(event.Event{Time: time.Now(), Card: card, Body: event.Notice{Text: text}})
	}
	clone, err := b.Clone()
	lead.Checkout = p.Root
	rv := &reviewer{project: p, board: b, upstream: upstream, notify: notify}
	lead.Reviewer, lead.Transport = rv, &transport{project: p, clone: clone, home: true}
	lead.PullRequests, lead.PollInterval, lead.MaxRevisions = rv, p.Config.PollInterval, p.Config.Attempts
	if err == nil && p.Config.PullRequests {
		_, err = rv.remoteBase(ctx) // A missing remote or login is to be found before any card is paid for.
	}
	return err
}

// Lane returns the session with this name, and says which agents it has.
func Lane(ctx context.Context, p *project.Project, b *board.Board, name string) (lane board.Lane, agents string, err error) {
	if err := board.CheckLaneName(name); err != nil {
		return lane, "", err
	}
	if agents, err = Ready(ctx, p, name); err != nil {
		return lane, "", err
	}
	clone, err := b.Clone()
	return board.Lane{Name: name, Worker: worker{p}, Transport: &transport{project: p, clone: clone}}, agents, err
}

// Ready makes sure that the sessions' agents are installed and logged in, and
// says who they are. A session without them would hold every card that it got.
func Ready(ctx context.Context, p *project.Project, sessions ...string) (string, error) {
	if _, err := p.Sites(ctx); err != nil {
		return "", err
	}
	roles := []event.Role{event.Planner, event.Author, event.Peer, event.Auditor}
	switch {
	case slices.Equal(sessions, []string{string(board.Plan)}):
		roles = []event.Role{event.Planner}
	case slices.Equal(sessions, []string{string(board.Run)}):
		roles = []event.Role{event.Author, event.Peer}
	case slices.Equal(sessions, []string{string(board.Sync)}):
		roles = []event.Role{event.Author, event.Auditor}
	}
	return crew.New(p, crew.Options{}).Ready(ctx, roles...)
}
