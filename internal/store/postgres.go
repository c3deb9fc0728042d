package store

import (
	"cmp"
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"fmt"
	"io"
	"net"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/stdlib"
	"github.com/pressly/goose/v3"

	"lead/internal/problem"
	"lead/internal/wait"
)

// The keys of the advisory locks: "lead" in ASCII, and a number.
const (
	writerLock    = 0x6c656164_01
	migrationLock = 0x6c656164_02
)

type postgres struct{ config *pgx.ConnConfig }

func openPostgres(ctx context.Context, o Options) (*Store, error) {
	const example = "--store postgres://USER@HOST/DATABASE"
	if !strings.HasPrefix(o.URL, "postgres://") && !strings.HasPrefix(o.URL, "postgresql://") {
		return nil, problem.Input("the store must be a postgres:// URL; leave it out to use SQLite").Fix(example)
	}
	config, err := pgx.ParseConfig(o.URL)
	if err != nil {
		// The parser's message quotes the URL, in which it cannot always find the password.
		return nil, problem.Input("the store's URL cannot be read; percent-encode any special characters in it").Fix(example)
	}
	config.ConnectTimeout = cmp.Or(config.ConnectTimeout, 5*time.Second)
	if config.DefaultQueryExecMode == pgx.QueryExecModeCacheStatement {
		// A pooler such as PgBouncer gives each transaction another session, which lacks a named statement.
		config.DefaultQueryExecMode = pgx.QueryExecModeCacheDescribe
	}
	engine := postgres{config}
	db := stdlib.OpenDB(*config)
	// Writers take turns anyway, and fifty lanes must fit a server's connections.
	db.SetMaxOpenConns(2)
	if err := db.PingContext(ctx); err != nil {
		_ = db.Close()
		return nil, problem.Failure("cannot reach the store %s: %w", engine, err).Fix("check the server, and --store or LEAD_STORE")
	}
	return &Store{db: db, engine: engine}, nil
}

func (p postgres) String() string {
	return fmt.Sprintf("%s on %s:%d", p.config.Database, p.config.Host, p.config.Port)
}

// lockWriters makes events commit in the order of their numbers, which is what
// lets a follower trust its cursor. The server ends a writer that freezes or
// is cut off while it holds the lock.
func (postgres) lockWriters(ctx context.Context, tx *sql.Tx) error {
	_, err := tx.ExecContext(ctx, "SELECT set_config('idle_in_transaction_session_timeout', '5s', true), pg_advisory_xact_lock($1)", writerLock)
	return err
}

func (postgres) transient(err error) bool {
	if refusal, ok := errors.AsType[*pgconn.PgError](err); ok {
		const connection, shutdown, idleTooLong, crowded = "08", "57P", "25P03", "53300"
		code := refusal.Code
		return strings.HasPrefix(code, connection) || strings.HasPrefix(code, shutdown) || code == idleTooLong || code == crowded
	}
	_, network := errors.AsType[net.Error](err)
	return network || pgconn.SafeToRetry(err) || errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, driver.ErrBadConn)
}

func (postgres) clock() string {
	return "SELECT CAST(EXTRACT(EPOCH FROM clock_timestamp()) * 1000 AS BIGINT)"
}

func (postgres) dialect() goose.Dialect { return goose.DialectPostgres }

// withMigrationLock holds the lock in a transaction, which ends with this process.
// Behind a pooler a session's lock would outlive it.
func (p postgres) withMigrationLock(ctx context.Context, _ *sql.DB, migrate func() error) error {
	holder, err := pgx.ConnectConfig(ctx, p.config)
	if err != nil {
		return err
	}
	defer holder.Close(ctx)
	// Waiting inside the server would use up a pooler's sessions, and leave none for the migration.
	for giveUp := time.Now().Add(migrationWait); time.Now().Before(giveUp); {
		locked := false
		err := pgx.BeginFunc(ctx, holder, func(tx pgx.Tx) error {
			const lock = "SELECT set_config('idle_in_transaction_session_timeout', '0', true), pg_try_advisory_xact_lock($1)"
			if err := tx.QueryRow(ctx, lock, migrationLock).Scan(nil, &locked); err != nil || !locked {
				return err
			}
			return migrate()
		})
		if locked || err != nil {
			return err
		}
		if !wait.For(ctx, 20*time.Millisecond) {
			return ctx.Err()
		}
	}
	return fmt.Errorf("another session has held the migration's lock for %s; if no lead is migrating, restart the pooler, which keeps that session open", migrationWait)
}

const migrationWait = time.Minute
