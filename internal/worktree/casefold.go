package worktree

import (
	"path/filepath"
	"strings"

	"golang.org/x/sys/unix"

	"lead/internal/disk"
)

// resolveCollisions corrects a drift on a disk that ignores case. If a commit has
// Notes.md and notes.md, or Docs/a and docs/b, a listing shows one spelling of each,
// and the other seems to be gone. As git does, this asks the disk for each by its own name.
//
// It returns the names under which tracked files show up, which are no new files.
func resolveCollisions(top string, m manifest, d *drift) (aliases map[string]bool) {
	aliases = map[string]bool{}
	var missing []string
	for _, name := range d.missing {
		var st unix.Stat_t
		err := unix.Lstat(filepath.Join(top, name), &st)
		f := found{name, uint32(st.Mode)} //nolint:unconvert // It is 16 bits on macOS.
		if err != nil || !f.storable() || disk.FileInTheWay(top, name) != "" {
			missing = append(missing, name)
			continue
		}
		switch spelled := disk.Spelling(top, name); {
		case m.find(spelled).path != "":
			// The file is its twin's, and says nothing about this one.
		case !m.holdsFolder(firstDifference(name, spelled)) || filepath.Base(name) != filepath.Base(spelled):
			missing = append(missing, name) // The author changed its case.
		default:
			aliases[spelled] = true
			if m.find(name).stamp != stampOf(&st) {
				d.changed = append(d.changed, f)
			}
		}
	}
	d.missing = missing
	return aliases
}

// firstDifference returns spelled up to the first part in which it differs from name.
func firstDifference(name, spelled string) string {
	asked, parts := strings.Split(name, "/"), strings.Split(spelled, "/")
	for i := range parts {
		if parts[i] != asked[i] {
			return strings.Join(parts[:i+1], "/")
		}
	}
	return spelled
}

// twinOnDisk reports whether name finds a file that is called otherwise.
func (c checkout) twinOnDisk(name string) bool {
	return disk.Exists(filepath.Join(c.top, name)) && disk.Spelling(c.top, name) != name
}
