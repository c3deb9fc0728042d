// Package store keeps the event log and the board in SQL: SQLite by default,
// Postgres across machines. Both run the same statements, and on both one
// writer works at a time, so a transaction may read, decide and write without
// further locks.
package store

import (
	"context"
	"database/sql"
	"time"

	"lead/internal/event"
	"lead/internal/wait"
)

// Options says where the database is.
type Options struct {
	// Dir is the folder of the SQLite file. It is created if need be.
	Dir string
	// URL names a Postgres database, to be used instead.
	URL string
	// Migrate, if set, is given each event that is read, and may bring its body
	// up to date. The stored rows are never rewritten.
	Migrate func(context.Context, *event.Event) error
}

// Store is an open database. It is safe for concurrent use.
type Store struct {
	db           *sql.DB
	engine       engine
	migrateEvent func(context.Context, *event.Event) error
}

// engine is all that differs between SQLite and Postgres.
type engine interface {
	// String names the database in messages, without credentials.
	String() string
	// lockWriters keeps other writers out until tx ends.
	lockWriters(ctx context.Context, tx *sql.Tx) error
	// transient reports whether the same call may succeed a moment later.
	transient(err error) bool
	// clock is a query for the time in Unix milliseconds.
	clock() string
	migrator
	queueBackend
}

// Open opens the database and brings its schema up to date. Any number of
// processes may do so at once.
func Open(ctx context.Context, o Options) (*Store, error) {
	open := openSQLite
	if o.URL != "" {
		open = openPostgres
	}
	s, err := open(ctx, o)
	if err != nil {
		return nil, err
	}
	s.migrateEvent = o.Migrate
	if err := s.migrate(ctx); err != nil {
		_ = s.Close()
		return nil, err
	}
	return s, nil
}

// Close ends the connections.
func (s *Store) Close() error { return s.db.Close() }

// Querier is the reading half of a database or a transaction.
type Querier interface {
	QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error)
	QueryRowContext(ctx context.Context, query string, args ...any) *sql.Row
}

// Tx is a transaction that has the database to itself.
type Tx struct {
	*sql.Tx
	engine engine
}

// Now reads the database's clock, the only one on which all machines agree.
func (tx Tx) Now(ctx context.Context) (time.Time, error) { return now(ctx, tx, tx.engine) }

// Now is Tx.Now outside a transaction.
func (s *Store) Now(ctx context.Context) (at time.Time, err error) {
	err = s.Read(ctx, func(q Querier) (err error) {
		at, err = now(ctx, q, s.engine)
		return err
	})
	return at, err
}

func now(ctx context.Context, q Querier, e engine) (time.Time, error) {
	var milliseconds int64
	err := q.QueryRowContext(ctx, e.clock()).Scan(&milliseconds)
	return time.UnixMilli(milliseconds).UTC(), err
}

type fenceKey struct{}

// Fenced returns a context under which every Write first calls fence, in the
// same transaction, and fails if that does. It locks out code that knows
// nothing of leases.
func Fenced(ctx context.Context, fence func(context.Context, Tx) error) context.Context {
	return context.WithValue(ctx, fenceKey{}, fence)
}

// Read calls read, and calls it again if the server is briefly away.
func (s *Store) Read(ctx context.Context, read func(Querier) error) error {
	return s.withRetries(ctx, func() error { return read(s.db) })
}

// Write calls write in a transaction, which commits if write returns nil. It
// starts over if the server goes away before the commit, so write must change
// nothing but the database. It must also be brief, and must not use the Store:
// every other writer is waiting.
func (s *Store) Write(ctx context.Context, write func(Tx) error) error {
	var tx *sql.Tx
	err := s.withRetries(ctx, func() (err error) {
		if tx, err = s.db.BeginTx(ctx, nil); err != nil {
			return err
		}
		if err = (Tx{tx, s.engine}).run(ctx, write); err != nil {
			_ = tx.Rollback()
		}
		return err
	})
	if err != nil {
		return err
	}
	// A commit that fails may yet have happened, so it is never repeated.
	return tx.Commit()
}

func (tx Tx) run(ctx context.Context, write func(Tx) error) error {
	if err := tx.engine.lockWriters(ctx, tx.Tx); err != nil {
		return err
	}
	if fence, ok := ctx.Value(fenceKey{}).(func(context.Context, Tx) error); ok {
		if err := fence(ctx, tx); err != nil {
			return err
		}
	}
	return write(tx)
}

const (
	// retryLimit outlasts the restart of a server.
	retryLimit = 30 * time.Second
	retryPause = 200 * time.Millisecond
)

func (s *Store) withRetries(ctx context.Context, try func() error) error {
	defer wait.Announce(ctx, wait.Database, "waiting for the database "+s.engine.String()+", which is locked or away")()
	giveUp := time.Now().Add(retryLimit)
	for {
		err := try()
		if err == nil || !s.engine.transient(err) || time.Now().After(giveUp) || !wait.For(ctx, retryPause) {
			return err
		}
	}
}

// Rows runs a query and returns what scan makes of each row.
func Rows[T any](ctx context.Context, q Querier, scan func(*sql.Rows) (T, error), query string, args ...any) ([]T, error) {
	rows, err := q.QueryContext(ctx, query, args...)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	all := []T{}
	for rows.Next() {
		one, err := scan(rows)
		if err != nil {
			return nil, err
		}
		all = append(all, one)
	}
	return all, rows.Err()
}
