package store

import (
	"context"
	"database/sql"

	"lead/internal/event"
)

// Owner is the project whose rows a database holds, as the first clone to use it saw it.
type Owner struct {
	// Name is that clone's folder, for messages, and Clone its id.
	Name, Clone string
	// Root is the first commit of its history.
	Root string
	// Remote is the repository's name on its remote, or empty.
	Remote string
}

// Name names the database in messages.
func (s *Store) Name() string { return s.engine.String() }

// Owner returns nil if no project has claimed the database.
func (s *Store) Owner(ctx context.Context) (owner *Owner, err error) {
	err = s.Read(ctx, func(q Querier) (err error) {
		owner, err = readOwner(ctx, q)
		return err
	})
	return owner, err
}

func readOwner(ctx context.Context, q Querier) (*Owner, error) {
	owners, err := Rows(ctx, q, func(rows *sql.Rows) (*Owner, error) {
		var o Owner
		return &o, rows.Scan(&o.Name, &o.Clone, &o.Root, &o.Remote)
	}, "SELECT name, clone, root, remote FROM project")
	if len(owners) == 0 {
		return nil, err
	}
	return owners[0], err
}

// Claim makes o the owner, unless another clone is. It returns the owner.
func (s *Store) Claim(ctx context.Context, o Owner) (owner *Owner, err error) {
	err = s.Write(ctx, func(tx Tx) (err error) {
		if _, err := tx.ExecContext(ctx, "DELETE FROM project WHERE clone = $1", o.Clone); err != nil {
			return err
		}
		if owner, err = readOwner(ctx, tx); owner != nil || err != nil {
			return err
		}
		owner = &o
		_, err = tx.ExecContext(ctx, "INSERT INTO project (name, clone, root, remote) VALUES ($1, $2, $3, $4)", o.Name, o.Clone, o.Root, o.Remote)
		return err
	})
	return owner, err
}

// Bases returns the commits from which the database's runs and cards began. They
// tell whose it is if it was filled before databases had owners.
func (s *Store) Bases(ctx context.Context) (commits []string, err error) {
	query, args := Filter{Kinds: []event.Kind{event.KindRunStarted}}.query()
	err = s.Read(ctx, func(q Querier) error {
		starts, err := Rows(ctx, q, scanEvent, query, args...)
		if err != nil {
			return err
		}
		commits, err = Rows(ctx, q, func(rows *sql.Rows) (base string, err error) {
			err = rows.Scan(&base)
			return base, err
		}, "SELECT DISTINCT base FROM cards WHERE base <> ''")
		for _, e := range starts {
			if start, ok := e.Body.(event.RunStarted); ok {
				commits = append(commits, start.Base)
			}
		}
		return err
	})
	return commits, err
}
