// Package wait holds the two ways in which the lead waits: for a time, and for
// another process. Both end early with their context. It also announces what takes long.
package wait

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
)

// For waits for d, and reports false if ctx ended first.
func For(ctx context.Context, d time.Duration) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(d):
		return true
	}
}

// Lock waits until it alone holds the file at path, which it creates with its
// folders. The lock is the kernel's, so it also ends when its process dies.
func Lock(ctx context.Context, path string) (unlock func(), err error) {
	return LockAs(ctx, path, Other, "waiting for another lead process to release "+path)
}

// LockAs is Lock with the words in which a long wait is announced.
func LockAs(ctx context.Context, path string, on Kind, what string) (unlock func(), err error) {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return nil, err
	}
	return take(ctx, flock.New(path), on, what)
}

// LockFolder is LockAs for a folder, in which it writes nothing. One that does not exist needs no lock.
func LockFolder(ctx context.Context, dir string, on Kind, what string) (unlock func(), err error) {
	if unlock, err = take(ctx, flock.New(dir, flock.SetFlag(os.O_RDONLY)), on, what); errors.Is(err, fs.ErrNotExist) {
		return func() {}, nil
	}
	return unlock, err
}

func take(ctx context.Context, file *flock.Flock, on Kind, what string) (unlock func(), err error) {
	if locked, _ := file.TryLock(); !locked {
		defer Announce(ctx, on, what)()
	}
	if _, err := file.TryLockContext(ctx, 2*time.Millisecond); err != nil {
		return nil, err
	}
	return func() { _ = file.Close() }, nil
}
