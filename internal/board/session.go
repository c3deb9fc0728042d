package board

import (
	"context"
	"database/sql"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"

	"lead/internal/disk"
	"lead/internal/store"
)

// leadName is the name of the lead's session.
const leadName = "lead"

const (
	// DefaultLease is how long a session may be silent before it counts as dead.
	DefaultLease = 15 * time.Second
	// heartbeatsPerLease lets a few heartbeats fail before a lease runs out.
	heartbeatsPerLease = 5
	// shutdownGrace bounds the last writes of a session that was told to stop.
	shutdownGrace = 2 * time.Second
)

// registration is the last process to have had a session's name.
type registration struct {
	name string
	// token tells this process from earlier and later ones of the same name.
	token string
	host  string
	pid   int
	clone string
	// layout is set only for the lead's session.
	layout Layout
	// lease is when the name is free again, in Unix milliseconds.
	lease int64
}

func registrations(ctx context.Context, q store.Querier) (map[string]registration, error) {
	all, err := store.Rows(ctx, q, func(rows *sql.Rows) (r registration, err error) {
		err = rows.Scan(&r.name, &r.token, &r.host, &r.pid, &r.clone, &r.layout, &r.lease)
		return r, err
	}, "SELECT name, token, host, pid, clone, lanes, lease FROM sessions")
	byName := make(map[string]registration, len(all))
	for _, r := range all {
		byName[r.name] = r
	}
	return byName, err
}

func (b *Board) live(r registration, now time.Time) bool {
	return r.lease > now.UnixMilli() && !b.died(r)
}

// died reports whether r was a process of this clone that has ended. Such a
// session need not be waited for.
func (b *Board) died(r registration) bool {
	lock := flock.New(b.lockPath(r), flock.SetFlag(os.O_RDONLY))
	defer lock.Close()
	free, _ := lock.TryRLock()
	return free
}

func (b *Board) lockPath(r registration) string {
	return filepath.Join(b.dir, "sessions", r.name+"."+r.token)
}

// Clone returns the name that identifies this clone on the remote. Sessions with
// the same name share a repository.
func (b *Board) Clone() (string, error) { return disk.CloneID(b.dir) }
