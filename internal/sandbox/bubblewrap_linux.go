package sandbox

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// bubblewrap builds a view of the machine in new namespaces. The reaper is its
// first process, so the kernel ends everything in there when the reaper exits.
type bubblewrap struct {
	// overlay needs bubblewrap 0.11 and, for an ordinary user, Linux 5.11.
	overlay bool
}

func (bubblewrap) name() string { return Bubblewrap }

func (b bubblewrap) guarantees() Guarantees {
	return Guarantees{
		Files: true, Names: true, Metadata: true, PrivateTemp: true, Discard: b.overlay,
		Offline: true, Sockets: true, Signals: true, Daemons: true,
	}
}

func (b bubblewrap) confine(p Policy, _ *job) ([]string, error) {
	program, err := exec.LookPath("bwrap")
	if err != nil {
		return nil, err
	}
	args := []string{program, "--unshare-pid", "--as-pid-1", "--unshare-ipc", "--cap-drop", "ALL"}
	if os.Getuid() == 0 {
		for name := range rootCapabilities() {
			args = append(args, "--cap-add", name)
		}
	}
	if p.Offline {
		args = append(args, "--unshare-net")
	}
	return slices.Concat(args, b.view(p), []string{"--"}), nil
}

// view returns the mounts. A hidden folder is an empty one, which becomes
// read-only once the mount points and links beneath it have been made.
func (b bubblewrap) view(p Policy) []string {
	rules := p.rules()
	links := slices.DeleteFunc(p.links(), func(l link) bool {
		return accessAt(rules, l.path) != hidden || Within(l.path, "/dev") || Within(l.path, "/proc")
	})
	root, empty := []string{"--ro-bind", "/", "/"}, []string(nil)
	switch accessAt(rules, "/") {
	case hidden:
		root, empty = nil, []string{"/"}
	case writable:
		root = []string{"--bind", "/", "/"}
	case readOnly, discarded:
	}
	temp, emptyInTemp := b.privateTemp(rules, links)
	mounts, emptyElsewhere := b.mounts(rules)

	args := slices.Concat(root, []string{"--dev", "/dev", "--chmod", "1777", "/dev/shm", "--proc", "/proc"}, temp, mounts)
	for _, l := range links {
		args = append(args, "--dir", filepath.Dir(l.path), "--symlink", l.target, l.path)
	}
	for _, dir := range slices.Concat(empty, emptyInTemp, emptyElsewhere) {
		args = append(args, "--remount-ro", dir)
	}
	return args
}

// privateTemp gives the command a /tmp whose writes are forgotten. The entries
// that the policy reaches into refuse writes, as they would anywhere else.
func (b bubblewrap) privateTemp(rules []rule, links []link) (args, empty []string) {
	temp := machineTemp()
	closed := accessAt(rules, temp) == hidden
	args = []string{"--tmpfs", temp}
	if b.overlay && !closed {
		args = []string{"--overlay-src", temp, "--tmp-overlay", temp}
	}
	args = append(args, "--chmod", "1777", temp)

	var paths []string
	for _, r := range rules {
		if r.Access != hidden || !closed {
			paths = append(paths, r.Path)
		}
	}
	for _, l := range links {
		paths = append(paths, l.path)
	}
	done := map[string]bool{}
	for _, path := range paths {
		rest, ok := strings.CutPrefix(path, temp+"/")
		name, _, deeper := strings.Cut(rest, "/")
		entry := filepath.Join(temp, name)
		switch {
		case !ok || done[entry]:
		case !closed:
			args = append(args, "--ro-bind-try", entry, entry)
		case deeper && accessAt(rules, entry) == hidden:
			args, empty = append(args, "--tmpfs", entry), append(empty, entry)
		}
		done[entry] = true
	}
	return args, empty
}

func (b bubblewrap) mounts(rules []rule) (args, empty []string) {
	temp := machineTemp()
	for i, r := range rules {
		if r.Access == discarded && !b.overlay {
			r.Access = readOnly
		}
		if r.Access != hidden && accessAt(rules[:i], r.Path) == hidden {
			// Left to itself, bubblewrap would close the way to a service that changes user.
			args = append(args, "--dir", filepath.Dir(r.Path))
		}
		switch {
		case r.Path == "/", r.Path == temp && r.Access != writable && (b.overlay || r.Access == hidden):
			// These are in place already.
		case r.Access == accessAt(rules[:i], r.Path) && r.Access != discarded:
			// Each mount costs time, and this one would change nothing.
		case r.Access == writable && Within(r.Path, "/dev"):
			args = append(args, "--dev-bind", r.Path, r.Path)
		case r.Access == writable:
			args = append(args, "--bind", r.Path, r.Path)
		case r.Access == discarded:
			args = append(args, "--overlay-src", r.Path, "--tmp-overlay", r.Path)
		case r.Access == readOnly:
			args = append(args, "--ro-bind-try", r.Path, r.Path)
		case r.Dir:
			args, empty = append(args, "--tmpfs", r.Path), append(empty, r.Path)
		default:
			args = append(args, "--ro-bind", os.DevNull, r.Path)
		}
	}
	return args, empty
}
