// Package record keeps the account of a run: the evidence ref in git, which is
// the truth, and what follows from it in the user's checkout, namely evidence
// files, reports and the lines in progress.md.
package record

import (
	"context"
	"crypto/rand"
	"fmt"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"lead/internal/event"
	"lead/internal/git"
	"lead/internal/spec"
	"lead/internal/wait"
)

// Record is the account of one SPEC. It is safe for concurrent use, also
// between processes.
type Record struct {
	repo *git.Repo
	spec *spec.Spec

	mu sync.Mutex
	// known is the evidence ref as last read or written, so that a fold
	// rereads nothing.
	known *history
}

// New returns the record of s. It reads and writes nothing yet.
func New(repo *git.Repo, s *spec.Spec) *Record {
	return &Record{repo: repo, spec: s}
}

// Ledger is what the evidence ref says of the latest run.
type Ledger struct {
	// Start is nil when there has been no run.
	Start *event.RunStarted
	// Folds are in order. A milestone may fold more than once.
	Folds []event.Folded
	// Final is the last final check with its amendments, unless a fold came after it.
	Final *event.FinalChecked
}

// Read returns the ledger, from the evidence ref alone.
func (r *Record) Read(ctx context.Context) (Ledger, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if err := r.refresh(ctx); err != nil {
		return Ledger{}, err
	}
	return r.known.ledger(), nil
}

// NewSession returns a fresh id for evidence paths. Ids sort by time.
func NewSession() string {
	return time.Now().UTC().Format("20060102-150405-") + strings.ToLower(rand.Text()[:6])
}

// locked runs change while no goroutine or process reads or writes the files
// of this record.
func (r *Record) locked(change func() error) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	unlock, err := wait.Lock(context.Background(), filepath.Join(r.repo.StateDir, "locks", "record-"+safeName(r.spec.ID)))
	if err != nil {
		return fmt.Errorf("lock the record: %w", err)
	}
	defer unlock()
	return change()
}

func (r *Record) checkout() folder { return folder(r.repo.Root) }

// orNow returns t, or the present if t is unset, to the second and in UTC.
func orNow(t time.Time) time.Time {
	if t.IsZero() {
		t = time.Now()
	}
	return t.UTC().Truncate(time.Second)
}
