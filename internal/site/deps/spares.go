package deps

import (
	"os"
	"path/filepath"
	"slices"
	"time"
)

// sortOut splits the installs into the last used of each step, and the rest.
func (s Store) sortOut() (latest, spares []Install) {
	for _, i := range s.list("*") {
		if slices.ContainsFunc(latest, func(other Install) bool { return filepath.Dir(other.ID) == filepath.Dir(i.ID) }) {
			spares = append(spares, i)
		} else {
			latest = append(latest, i)
		}
	}
	return latest, spares
}

// HasSpares reports whether some step has more than one install.
func (s Store) HasSpares() bool {
	_, spares := s.sortOut()
	return len(spares) > 0
}

// DropSpares keeps only the last used install of each step, with its downloads. No process may be using the store.
func (s Store) DropSpares() {
	latest, spares := s.sortOut()
	for _, i := range spares {
		if os.Remove(s.recordOf(i)) == nil {
			s.removeFrom(filepath.Dir(i.ID), func(name string, _ time.Time) bool { return name == filepath.Base(i.ID) })
		}
	}
	s.removeFrom(downloadsFolder, func(name string, _ time.Time) bool {
		return !slices.ContainsFunc(latest, func(i Install) bool { return i.RanOn == name || filepath.Base(i.Downloads) == name })
	})
}
