package sandbox

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Policy says what a command may touch. Whatever it does not name can be read
// and not written.
//
// Each path is absolute and covers all that lies beneath it. The deepest path
// decides; of two that are the same, the one in the later field. Symbolic links
// are followed when the command starts, and paths that do not exist are left out.
type Policy struct {
	// Read is read-only, also beneath a path that is hidden or writable.
	Read []string
	// Hide can be neither read nor written.
	Hide []string
	// Discard takes writes and forgets them when the command ends.
	Discard []string
	Write   []string
	// SharedTemp lets a command that has no /tmp of its own write the machine's,
	// unless the policy names something in there.
	SharedTemp bool
	Offline    bool
}

type access int

const (
	readOnly access = iota
	hidden
	discarded
	writable
)

type rule struct {
	Path   string
	Access access
	Dir    bool
}

// rules resolves the policy's paths and sorts them, parents first.
func (p Policy) rules() []rule {
	byPath := map[string]rule{}
	for level, paths := range [][]string{readOnly: p.Read, hidden: p.Hide, discarded: p.Discard, writable: p.Write} {
		for _, path := range paths {
			info, err := os.Stat(path)
			if err != nil {
				continue
			}
			if path, err = filepath.EvalSymlinks(path); err == nil {
				byPath[path] = rule{path, access(level), info.IsDir()}
			}
		}
	}
	return slices.SortedFunc(maps.Values(byPath), func(a, b rule) int { return strings.Compare(a.Path, b.Path) })
}

// sharedTempRules is rules for a mechanism that cannot give a command its own /tmp.
func (p Policy) sharedTempRules() []rule {
	rules, temp := p.rules(), machineTemp()
	if !p.SharedTemp || slices.ContainsFunc(rules, func(r rule) bool { return Within(r.Path, temp) }) {
		return rules
	}
	return append(rules, rule{temp, writable, true})
}

// machineTemp is where /tmp really is.
func machineTemp() string {
	if path, err := filepath.EvalSymlinks("/tmp"); err == nil {
		return path
	}
	return "/tmp"
}

// accessAt returns what the sorted rules allow at path.
func accessAt(rules []rule, path string) access {
	for _, r := range slices.Backward(rules) {
		if Within(path, r.Path) {
			return r.Access
		}
	}
	return readOnly
}

// Within reports whether path is dir or lies beneath it. Both must be clean.
func Within(path, dir string) bool {
	rest, ok := strings.CutPrefix(path, dir)
	return ok && (rest == "" || rest[0] == '/' || dir == "/")
}
