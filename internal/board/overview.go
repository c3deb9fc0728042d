package board

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"lead/internal/store"
)

// Overview is who works on the board, and what is missing.
type Overview struct {
	// Mode is "kanban", "factory 3", or empty while no lead is live.
	Mode string `json:"mode"`
	// Sessions are the lead, the sessions that it needs, and any others that are live.
	Sessions []Session `json:"sessions"`
	Faults   []Fault   `json:"faults"`
	// Layout is that of the lead that is live, or was last.
	Layout Layout `json:"-"`
}

// Session is a name that the lead addresses, and the process behind it.
type Session struct {
	Name string `json:"name"`
	Live bool   `json:"live"`
	Host string `json:"host,omitempty"`
	PID  int    `json:"pid,omitempty"`
	// Cards are the ids of the cards that it is working on.
	Cards []string `json:"cards"`
}

// Fault is a session that is needed and not there.
type Fault struct {
	Session string `json:"session"`
	Text    string `json:"text"`
	// Command starts it.
	Command string `json:"command"`
}

// snapshot is the picked cards and the sessions at one moment.
type snapshot struct {
	now      time.Time
	picked   []entry
	sessions map[string]registration
	// live holds the names of the live sessions.
	live map[string]bool
}

func (b *Board) snapshot(ctx context.Context) (s snapshot, err error) {
	if s, err = b.sessionSnapshot(ctx); err == nil {
		s.picked, err = b.entries(ctx, isPicked)
	}
	return s, err
}

// sessionSnapshot is a snapshot without the cards.
func (b *Board) sessionSnapshot(ctx context.Context) (s snapshot, err error) {
	if s.now, err = b.store.Now(ctx); err != nil {
		return s, err
	}
	err = b.store.Read(ctx, func(q store.Querier) (err error) {
		s.sessions, err = registrations(ctx, q)
		return err
	})
	s.live = map[string]bool{}
	for name, r := range s.sessions {
		if b.live(r, s.now) {
			s.live[name] = true
		}
	}
	return s, err
}

// Overview returns the sessions and faults as they are now. A session that
// dies logs nothing, so a live view asks again every few seconds.
func (b *Board) Overview(ctx context.Context) (Overview, error) {
	s, err := b.snapshot(ctx)
	if err != nil {
		return Overview{}, err
	}
	o := Overview{Sessions: []Session{}, Faults: []Fault{}}
	layout := s.sessions[leadName].layout
	o.Layout = layout
	var names []string
	switch {
	case s.live[leadName]:
		o.Mode, o.Faults = layout.String(), s.faults(layout)
		names = append([]string{leadName}, layout.Sessions()...)
	case slices.ContainsFunc(s.picked, func(e entry) bool { return !e.Waits() && e.State != Waiting }):
		o.Faults = []Fault{{leadName, "cards are picked, but no lead is live", layout.Command()}}
	}
	for _, name := range slices.Sorted(maps.Keys(s.live)) {
		if !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	for _, name := range names {
		o.Sessions = append(o.Sessions, s.session(name))
	}
	return o, nil
}

func (s snapshot) session(name string) Session {
	session := Session{Name: name, Live: s.live[name], Cards: []string{}}
	if session.Live {
		session.Host, session.PID = s.sessions[name].host, s.sessions[name].pid
	}
	for _, e := range s.picked {
		if session.Live && e.State == Working && e.Lane == name {
			session.Cards = append(session.Cards, e.ID)
		}
	}
	return session
}

func (s snapshot) faults(layout Layout) []Fault {
	faults, needed := []Fault{}, layout.Sessions()
	for _, name := range needed {
		if !s.live[name] {
			faults = append(faults, Fault{name, "no live session is named " + name, "lead lane " + name})
		}
	}
	for _, e := range s.picked {
		if layout != Kanban && e.routed && e.State == Ready && !slices.Contains(needed, e.Lane) {
			faults = append(faults, Fault{e.Lane, fmt.Sprintf("%s is meant for %s, which %s does not have", e.ID, e.Lane, layout),
				fmt.Sprintf("lead card pick %s --lane lane-1", e.ID)})
		}
	}
	return faults
}
