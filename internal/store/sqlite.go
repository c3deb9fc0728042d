package store

import (
	"context"
	"database/sql"
	"net/url"
	"os"
	"path/filepath"

	"github.com/pressly/goose/v3"
	_ "modernc.org/sqlite" // registers the driver

	"lead/internal/problem"
	"lead/internal/wait"
)

// sqlite is the path of a database file.
type sqlite string

func openSQLite(_ context.Context, o Options) (*Store, error) {
	if err := os.MkdirAll(o.Dir, 0o777); err != nil {
		return nil, problem.Failure("cannot create the database: %w", err)
	}
	path, err := filepath.Abs(filepath.Join(o.Dir, "lead.db"))
	if err != nil {
		return nil, err
	}
	// A deferred transaction that turns into a write fails at once when another
	// process is writing; an immediate one waits its turn.
	settings := url.Values{"_txlock": {"immediate"}, "_pragma": {"busy_timeout(30000)", "synchronous(NORMAL)"}}
	db, err := sql.Open("sqlite", (&url.URL{Scheme: "file", Path: path, RawQuery: settings.Encode()}).String())
	if err != nil {
		return nil, err
	}
	db.SetMaxOpenConns(1)
	return &Store{db: db, engine: sqlite(path)}, nil
}

func (s sqlite) String() string                           { return string(s) }
func (sqlite) lockWriters(context.Context, *sql.Tx) error { return nil }
func (sqlite) transient(error) bool                       { return false }
func (sqlite) dialect() goose.Dialect                     { return goose.DialectSQLite3 }

func (sqlite) clock() string { return "SELECT CAST(unixepoch('subsec') * 1000 AS INTEGER)" }

func (s sqlite) withMigrationLock(ctx context.Context, db *sql.DB, migrate func() error) error {
	unlock, err := wait.Lock(ctx, string(s)+".lock")
	if err != nil {
		return err
	}
	defer unlock()
	// The file remembers the mode. Two processes that set it at once can fail
	// without waiting, which is why no connection does so on opening.
	if _, err := db.ExecContext(ctx, "PRAGMA journal_mode = WAL"); err != nil {
		return err
	}
	return migrate()
}
