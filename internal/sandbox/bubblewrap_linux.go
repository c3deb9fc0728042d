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
		Files: true, Metadata: true, PrivateTemp: true, Discard: b.overlay,
		Offline: true, Sockets: true, Signals: true, Daemons: true,
	}
}

func (b bubblewrap) confine(p Policy, _ *job) ([]string, error) {
	program, err := exec.LookPath("bwrap")
	if err != nil {
		return nil, err
	}
	args := []string{
		program, "--unshare-pid", "--as-pid-1", "--unshare-ipc", "--cap-drop", "ALL",
		"--ro-bind", "/", "/", "--dev", "/dev", "--chmod", "1777", "/dev/shm", "--proc", "/proc",
	}
	if os.Getuid() == 0 {
		for name := range rootCapabilities() {
			args = append(args, "--cap-add", name)
		}
	}
	if p.Offline {
		args = append(args, "--unshare-net")
	}
	rules := p.rules()
	return slices.Concat(args, b.privateTemp(rules), b.mounts(rules), []string{"--"}), nil
}

// privateTemp gives the command a /tmp whose writes are forgotten. An overlay
// shows what the machine's holds. The entries that the policy reaches into are
// bound over it, so that they stay current and refuse writes.
func (b bubblewrap) privateTemp(rules []rule) []string {
	temp := machineTemp()
	args := []string{"--tmpfs", temp}
	if b.overlay {
		args = []string{"--overlay-src", temp, "--tmp-overlay", temp}
	}
	args = append(args, "--chmod", "1777", temp)

	bound := map[string]bool{}
	for _, r := range rules {
		rest, ok := strings.CutPrefix(r.Path, temp+"/")
		name, _, _ := strings.Cut(rest, "/")
		if entry := filepath.Join(temp, name); ok && !bound[entry] {
			bound[entry] = true
			args = append(args, "--ro-bind-try", entry, entry)
		}
	}
	return args
}

func (b bubblewrap) mounts(rules []rule) []string {
	var args, remounts []string
	for i, r := range rules {
		if r.Access == discarded && !b.overlay {
			r.Access = readOnly
		}
		switch {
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
			args = append(args, "--tmpfs", r.Path)
			// Mount points beneath it have to be made first.
			remounts = append(remounts, "--remount-ro", r.Path)
		default:
			args = append(args, "--ro-bind", os.DevNull, r.Path)
		}
	}
	return append(args, remounts...)
}
