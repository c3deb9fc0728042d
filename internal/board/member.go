package board

import (
	"context"
	"crypto/rand"
	"errors"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"

	"lead/internal/event"
	"lead/internal/problem"
	"lead/internal/store"
	"lead/internal/wait"
)

// member is this process's hold on a session's name.
type member struct {
	registration
	board *Board
	lock  *flock.Flock
}

func (b *Board) join(ctx context.Context, name string, layout Layout) (m *member, err error) {
	m = &member{board: b, registration: registration{name: name, token: rand.Text(), pid: os.Getpid(), layout: layout}}
	if m.host, err = os.Hostname(); err != nil {
		return nil, err
	}
	if m.clone, err = b.Clone(); err != nil {
		return nil, err
	}
	m.lock = flock.New(b.lockPath(m.registration))
	if err := os.MkdirAll(filepath.Dir(m.lock.Path()), 0o777); err != nil {
		return nil, err
	}
	if err := m.lock.Lock(); err != nil {
		return nil, err
	}
	if err := b.store.Write(ctx, func(tx store.Tx) error { return m.register(ctx, tx) }); err != nil {
		return nil, errors.Join(err, os.Remove(m.lock.Path()), m.lock.Close())
	}
	return m, nil
}

func (m *member) register(ctx context.Context, tx store.Tx) error {
	now, err := tx.Now(ctx)
	if err != nil {
		return err
	}
	all, err := registrations(ctx, tx)
	if err != nil {
		return err
	}
	if previous, ok := all[m.name]; ok {
		if err := m.succeed(ctx, tx, previous, now); err != nil {
			return err
		}
	}
	if _, err = tx.ExecContext(ctx, "INSERT INTO sessions (name, token, host, pid, clone, lanes, lease) VALUES ($1, $2, $3, $4, $5, $6, $7)",
		m.name, m.token, m.host, m.pid, m.clone, int(m.layout), now.Add(DefaultLease).UnixMilli()); err != nil {
		return err
	}
	_, err = tx.Append(ctx, event.Event{Body: event.SessionChanged{Name: m.name, Live: true}})
	return err
}

// succeed clears away the process that had the name before.
func (m *member) succeed(ctx context.Context, tx store.Tx, previous registration, now time.Time) error {
	if m.board.live(previous, now) {
		return problem.Input("a session named %s is live: process %d on %s", m.name, previous.pid, previous.host).
			Fix("stop it first; if its machine is gone, the name is free within %s", DefaultLease)
	}
	if m.name == leadName && previous.clone != m.clone {
		started, err := entries(ctx, tx, isPicked+" AND col <> 'backlog'")
		if err != nil {
			return err
		}
		if len(started) > 0 {
			return problem.Input("%s is under way, and its branch is in the clone on %s where the lead last ran", started[0].ID, previous.host).
				Fix("start the lead there, or: lead card unpick %s", started[0].ID)
		}
	}
	orphans, err := entries(ctx, tx, "state = 'working' AND lane = $1", m.name)
	if err != nil {
		return err
	}
	for _, e := range orphans {
		if _, err := updateIn(ctx, tx, e.ID, func(c *change) error { c.report(event.Lost, ""); return nil }); err != nil {
			return err
		}
	}
	// The file is not here if the process ran in another clone.
	_ = os.Remove(m.board.lockPath(previous))
	_, err = tx.ExecContext(ctx, "DELETE FROM sessions WHERE name = $1", m.name)
	return err
}

var errReplaced = errors.New("this session was silent for too long, and another process has taken its name")

// current fails once another process has the name.
func (m *member) current(ctx context.Context, tx store.Tx) error {
	var token string
	if err := tx.QueryRowContext(ctx, "SELECT token FROM sessions WHERE name = $1", m.name).Scan(&token); err != nil {
		return err
	}
	if token != m.token {
		return errReplaced
	}
	return nil
}

// beat keeps the name until ctx ends or it turns out to be lost. It outlasts
// any absence of the database.
func (m *member) beat(ctx context.Context) error {
	for wait.For(ctx, DefaultLease/beatsPerLease) {
		if err := m.extend(ctx, DefaultLease); errors.Is(err, errReplaced) {
			return err
		}
	}
	return ctx.Err()
}

func (m *member) extend(ctx context.Context, lease time.Duration, news ...event.Body) error {
	return m.board.store.Write(store.Fenced(ctx, m.current), func(tx store.Tx) error {
		now, err := tx.Now(ctx)
		if err != nil {
			return err
		}
		return setLease(ctx, tx, m.name, now.Add(lease), news...)
	})
}

func setLease(ctx context.Context, tx store.Tx, session string, until time.Time, news ...event.Body) error {
	for _, body := range news {
		if _, err := tx.Append(ctx, event.Event{Body: body}); err != nil {
			return err
		}
	}
	_, err := tx.ExecContext(ctx, "UPDATE sessions SET lease = $1 WHERE name = $2", until.UnixMilli(), session)
	return err
}

// leave frees the name at once. Where it cannot, the lease runs out.
func (m *member) leave(ctx context.Context) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), farewell)
	defer cancel()
	_ = m.extend(ctx, 0, event.SessionChanged{Name: m.name})
	_ = m.lock.Close()
}
