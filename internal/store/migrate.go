package store

import (
	"context"
	"database/sql"
	"embed"
	"io/fs"

	"github.com/pressly/goose/v3"

	"lead/internal/problem"
)

// The migrations are numbered from 1 without gaps, and each runs on both engines.
//
//go:embed migrations/*.sql
var migrationFiles embed.FS

// migrator is the part of an engine that migrations need.
type migrator interface {
	dialect() goose.Dialect
	// withMigrationLock calls migrate while no other process can.
	withMigrationLock(ctx context.Context, db *sql.DB, migrate func() error) error
}

func (s *Store) migrate(ctx context.Context) error {
	files, err := fs.Sub(migrationFiles, "migrations")
	if err != nil {
		return err
	}
	provider, err := goose.NewProvider(s.engine.dialect(), s.db, files, goose.WithDisableGlobalRegistry(true))
	if err != nil {
		return err
	}
	known := len(provider.ListSources())

	// Nearly every open ends after this query. It fails on a new database; any
	// other cause comes up again below.
	var found int
	_ = s.db.QueryRowContext(ctx, "SELECT MAX(version_id) FROM "+goose.DefaultTablename).Scan(&found)
	switch {
	case found == known:
		return nil
	case found > known:
		return problem.Failure("a newer lead wrote the database %s: it has schema %d, and this lead knows only %d", s.engine, found, known).
			Fix("upgrade lead")
	}
	err = s.engine.withMigrationLock(ctx, s.db, func() error {
		_, err := provider.Up(ctx)
		return err
	})
	if err != nil {
		return problem.Failure("cannot prepare the database %s: %w", s.engine, err)
	}
	return nil
}
