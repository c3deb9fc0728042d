package disk

import (
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
)

// CloneID returns the random name of the clone whose state is in dir, and makes one the first time.
func CloneID(dir string) (string, error) {
	path := filepath.Join(dir, "clone")
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return "", err
	}
	// A link is made whole or not at all, so processes that race agree on the name.
	if err := os.Symlink(rand.Text()[:12], path); err != nil && !errors.Is(err, fs.ErrExist) {
		return "", err
	}
	return os.Readlink(path)
}
