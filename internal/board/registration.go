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

// liveSession is a session's name, registered to this process.
type liveSession struct {
	registration
	board *Board
	lock  *flock.Flock
}

func (b *Board) join(ctx context.Context, name string, layout Layout) (ls *liveSession, err error) {
	ls = &liveSession{board: b, registration: registration{name: name, token: rand.Text(), pid: os.Getpid(), layout: layout}}
	if ls.host, err = os.Hostname(); err != nil {
		return nil, err
	}
	if ls.clone, err = b.Clone(); err != nil {
		return nil, err
	}
	ls.lock = flock.New(b.lockPath(ls.registration))
	if err := os.MkdirAll(filepath.Dir(ls.lock.Path()), 0o777); err != nil {
		return nil, err
	}
	if err := ls.lock.Lock(); err != nil {
		return nil, err
	}
	if err := b.store.Write(ctx, func(tx store.Tx) error { return ls.register(ctx, tx) }); err != nil {
		return nil, errors.Join(err, os.Remove(ls.lock.Path()), ls.lock.Close())
	}
	return ls, nil
}

func (ls *liveSession) register(ctx context.Context, tx store.Tx) error {
	now, err := tx.Now(ctx)
	if err != nil {
		return err
	}
	all, err := registrations(ctx, tx)
	if err != nil {
		return err
	}
	if previous, ok := all[ls.name]; ok {
		if err := ls.replace(ctx, tx, previous, now); err != nil {
			return err
		}
	}
	if _, err = tx.ExecContext(ctx, "INSERT INTO sessions (name, token, host, pid, clone, lanes, lease) VALUES ($1, $2, $3, $4, $5, $6, $7)",
		ls.name, ls.token, ls.host, ls.pid, ls.clone, int(ls.layout), now.Add(DefaultLease).UnixMilli()); err != nil {
		return err
	}
	_, err = tx.Append(ctx, event.Event{Body: event.SessionChanged{Name: ls.name, Live: true}})
	return err
}

// replace removes the registration of the process that had the name before, and takes back its cards.
func (ls *liveSession) replace(ctx context.Context, tx store.Tx, previous registration, now time.Time) error {
	if ls.board.live(previous, now) {
		return problem.Input("a session named %s is live: process %d on %s", ls.name, previous.pid, previous.host).
			Fix("stop it first; if its machine is gone, the name is free within %s", DefaultLease)
	}
	if ls.name == leadName && previous.clone != ls.clone {
		started, err := entries(ctx, tx, isPicked+" AND col <> 'backlog'")
		if err != nil {
			return err
		}
		if len(started) > 0 {
			return problem.Input("%s is under way, and its branch is in the clone on %s where the lead last ran", started[0].ID, previous.host).
				Fix("start the lead there, or: lead card unpick %s", started[0].ID)
		}
	}
	orphans, err := entries(ctx, tx, "state = 'working' AND lane = $1", ls.name)
	if err != nil {
		return err
	}
	for _, e := range orphans {
		if _, err := updateIn(ctx, tx, e.ID, func(c *change) error { c.report(event.Lost, ""); return nil }); err != nil {
			return err
		}
	}
	// The file is not here if the process ran in another clone.
	_ = os.Remove(ls.board.lockPath(previous))
	_, err = tx.ExecContext(ctx, "DELETE FROM sessions WHERE name = $1", ls.name)
	return err
}

var errReplaced = errors.New("this session was silent for too long, and another process has taken its name")

// current fails once another process has the name.
func (ls *liveSession) current(ctx context.Context, tx store.Tx) error {
	var token string
	if err := tx.QueryRowContext(ctx, "SELECT token FROM sessions WHERE name = $1", ls.name).Scan(&token); err != nil {
		return err
	}
	if token != ls.token {
		return errReplaced
	}
	return nil
}

// heartbeat renews the lease on the name until ctx ends or another process has taken it.
// It keeps trying while the database is unreachable.
func (ls *liveSession) heartbeat(ctx context.Context) error {
	for wait.For(ctx, DefaultLease/heartbeatsPerLease) {
		if err := ls.extend(ctx, DefaultLease); errors.Is(err, errReplaced) {
			return err
		}
	}
	return ctx.Err()
}

func (ls *liveSession) extend(ctx context.Context, lease time.Duration, events ...event.Body) error {
	return ls.board.store.Write(store.Fenced(ctx, ls.current), func(tx store.Tx) error {
		now, err := tx.Now(ctx)
		if err != nil {
			return err
		}
		return setLease(ctx, tx, ls.name, now.Add(lease), events...)
	})
}

func setLease(ctx context.Context, tx store.Tx, session string, until time.Time, events ...event.Body) error {
	for _, body := range events {
		if _, err := tx.Append(ctx, event.Event{Body: body}); err != nil {
			return err
		}
	}
	_, err := tx.ExecContext(ctx, "UPDATE sessions SET lease = $1 WHERE name = $2", until.UnixMilli(), session)
	return err
}

// leave frees the name at once. Where it cannot, the lease runs out.
func (ls *liveSession) leave(ctx context.Context) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), shutdownGrace)
	defer cancel()
	_ = ls.extend(ctx, 0, event.SessionChanged{Name: ls.name})
	_ = ls.lock.Close()
}
