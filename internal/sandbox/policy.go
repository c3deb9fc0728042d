package sandbox

import (
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
)

// Policy says what a command may touch. Whatever it does not name can be read
// and not written, so a policy that lists what is open hides "/". The devices
// and /proc are always there.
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
	Offline bool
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

// link is a symbolic link on the way to a path that a policy opens.
type link struct{ path, target string }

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

// Hides returns a function that reports whether the policy hides a real path.
func (p Policy) Hides() func(path string) bool {
	rules := p.rules()
	return func(path string) bool {
		return accessAt(rules, path) == hidden && !Within(path, "/dev") && !Within(path, "/proc")
	}
}

// links returns the symbolic links that lead to the open paths.
func (p Policy) links() []link {
	var found []link
	for _, path := range slices.Concat(p.Read, p.Discard, p.Write) {
		for _, l := range linksOnTheWay(path) {
			if !slices.Contains(found, l) {
				found = append(found, l)
			}
		}
	}
	return found
}

// linksOnTheWay walks a path as the kernel does. It returns nothing for one that leads nowhere.
func linksOnTheWay(path string) (links []link) {
	const maxLinks = 40
	at, rest := "/", strings.Split(path, "/")
	for len(rest) > 0 {
		next := filepath.Join(at, rest[0])
		rest = rest[1:]
		target, err := os.Readlink(next)
		switch {
		case errors.Is(err, syscall.EINVAL):
			at = next
			continue
		case err != nil || len(links) == maxLinks:
			return nil
		case filepath.IsAbs(target):
			at = "/"
		}
		links, rest = append(links, link{next, target}), append(strings.Split(target, "/"), rest...)
	}
	return links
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
