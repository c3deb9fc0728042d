package disk

import (
	"io/fs"
	"path/filepath"
	"syscall"
	"time"
)

// Usage is the space that a file or a folder takes, and when any of it was last written.
type Usage struct {
	Bytes   int64
	Written time.Time
}

// Measure walks name, and passes over what it cannot read.
func Measure(name string) (u Usage) {
	_ = filepath.WalkDir(name, func(_ string, entry fs.DirEntry, err error) error {
		if err != nil {
			return nil //nolint:nilerr // What is left out only makes the sum smaller.
		}
		if info, err := entry.Info(); err == nil {
			const blockSize = 512
			if stat, ok := info.Sys().(*syscall.Stat_t); ok {
				u.Bytes += stat.Blocks * blockSize
			}
			if info.ModTime().After(u.Written) {
				u.Written = info.ModTime()
			}
		}
		return nil
	})
	return u
}
