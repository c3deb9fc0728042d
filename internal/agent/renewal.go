package agent

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"time"

	"github.com/gofrs/flock"
)

// LockRenewal has the leads on this machine renew the login in an agent's folder one at a time.
// Read the login again once it returns, since another may have renewed it.
func LockRenewal(ctx context.Context, dir string) (unlock func(), err error) {
	lock := flock.New(dir, flock.SetFlag(os.O_RDONLY))
	// A login in the keychain needs no folder.
	if _, err := lock.TryLockContext(ctx, 50*time.Millisecond); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("lock %s: %w", dir, err)
	}
	return func() { _ = lock.Close() }, nil
}
