package site

import (
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
)

// Fingerprint changes with the settings and the copied-in files by which two
// checkouts of one commit can differ.
func (s *Sites) Fingerprint(ctx context.Context) (string, error) {
	included, err := s.includedFiles(ctx)
	hash := sha256.New()
	fmt.Fprintf(hash, "%s %q %#v %#v\n", s.Sandbox(), s.cfg.Setup, s.cfg.Services, s.cfg.Sandbox)
	for _, name := range included {
		if info, err := os.Stat(filepath.Join(s.repo.Root, name)); err == nil {
			fmt.Fprintln(hash, name, info.Size(), info.ModTime().UnixNano())
		}
	}
	return fmt.Sprintf("%x", hash.Sum(nil)), err
}
