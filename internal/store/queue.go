package store

import (
	"context"
	"database/sql"
	"log/slog"

	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/riverqueue/river"
	"github.com/riverqueue/river/riverdriver"
	"github.com/riverqueue/river/riverdriver/riverdatabasesql"
	"github.com/riverqueue/river/riverdriver/riversqlite"
	"github.com/riverqueue/river/rivermigrate"

	"lead/internal/problem"
)

// queueBackend is the part of an engine that the job queue needs.
type queueBackend interface {
	// queueDriver returns River's driver, and a function that frees it.
	queueDriver(ctx context.Context, db *sql.DB) (riverdriver.Driver[*sql.Tx], func(), error)
}

// Queue is a River client whose jobs can be inserted within a Tx.
type Queue struct {
	*river.Client[*sql.Tx]
	// Close frees the queue. A client that was started must have stopped.
	Close func()
}

// Queue returns a job queue in the database. Its tables are made on first use,
// so a project that never works from a board does not pay for them.
func (s *Store) Queue(ctx context.Context, config river.Config) (Queue, error) {
	driver, free, err := s.engine.queueDriver(ctx, s.db)
	if err != nil {
		return Queue{}, err
	}
	// River retries what it logs, and a lost job is made good by its card's lease.
	config.Logger = slog.New(slog.DiscardHandler)
	queue := Queue{Close: free}
	if err = s.migrateQueue(ctx, driver, config.Logger); err == nil {
		queue.Client, err = river.NewClient(driver, &config)
	}
	if err != nil {
		free()
		return Queue{}, problem.Failure("cannot prepare the job queue in %s: %w", s.engine, err)
	}
	return queue, nil
}

func (s *Store) migrateQueue(ctx context.Context, driver riverdriver.Driver[*sql.Tx], logger *slog.Logger) error {
	migrator, err := rivermigrate.New(driver, &rivermigrate.Config{Logger: logger})
	if err != nil {
		return err
	}
	if state, err := migrator.Validate(ctx, nil); err != nil || state.OK {
		return err
	}
	return s.engine.withMigrationLock(ctx, s.db, func() error {
		_, err := migrator.Migrate(ctx, rivermigrate.DirectionUp, nil)
		return err
	})
}

func (sqlite) queueDriver(_ context.Context, db *sql.DB) (riverdriver.Driver[*sql.Tx], func(), error) {
	return riversqlite.New(db), func() {}, nil
}

func (p postgres) queueDriver(ctx context.Context, db *sql.DB) (riverdriver.Driver[*sql.Tx], func(), error) {
	config, err := pgxpool.ParseConfig(p.config.ConnString())
	if err != nil {
		return nil, nil, err
	}
	config.ConnConfig, config.MaxConns = p.config.Copy(), 1
	listeners, err := pgxpool.NewWithConfig(ctx, config)
	if err != nil {
		return nil, nil, err
	}
	return riverdatabasesql.NewWithPgxListener(db, listeners), listeners.Close, nil
}
