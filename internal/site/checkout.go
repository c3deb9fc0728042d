package site

import (
	"context"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"lead/internal/disk"
	"lead/internal/sandbox"
	"lead/internal/site/deps"
)

// checkoutView is what a site sees of the user's checkouts: only the toolchains in them.
// So an agent finds no secret there, and a check cannot pass on a file that is in no commit.
type checkoutView struct {
	checkouts []string
	// hidden is what cannot be read of them, and open the parts beneath that which can.
	hidden, open []string
	// apart lies beneath what is hidden, and has rules of its own.
	apart []string
	// path is PATH, and pythonPath what editable installs add to Python's search
	// path. In both, the project's own folders are those of the worktree.
	path, pythonPath []string
	// editable is set when a Python environment on PATH imports from a checkout by other means.
	editable bool
}

// hides reports whether a real path is closed.
func (v checkoutView) hides(path string) bool {
	return withinAny(path, v.hidden) && !withinAny(path, v.open) && !withinAny(path, v.apart)
}

// locate returns the checkout of a hidden folder and the folder's name in it, or "" for any other folder.
func (v checkoutView) locate(dir string) (top, name string) {
	dir = disk.RealPath(dir)
	for _, checkout := range v.checkouts {
		if sandbox.Within(dir, checkout) && v.hides(dir) && len(checkout) > len(top) {
			top = checkout
		}
	}
	name, _ = filepath.Rel(top, dir)
	return top, name
}

// viewCheckout decides what the site sees, given the files of its commit.
func (s *Site) viewCheckout(ctx context.Context, project deps.Project) (checkoutView, error) {
	host, repo := s.sites.host(), s.sites.repo
	v := checkoutView{checkouts: repo.Checkout.Worktrees()}
	v.hidden = host.closedParts(v.checkouts, project)
	for _, path := range slices.Concat([]string{host.home, repo.CommonDir, repo.CacheDir, host.tools}, host.read, host.write, host.linked()) {
		if path = disk.RealPath(path); v.hides(path) && !slices.Contains(v.hidden, path) {
			v.apart = append(v.apart, path)
		}
	}
	path, toolchains, err := s.searchPath(ctx, v, project)
	if err != nil {
		return v, err
	}
	for _, entry := range host.env {
		// Such variables as RUSTUP_HOME and GOROOT name a toolchain that is not itself on PATH.
		variable, dir, _ := strings.Cut(entry, "=")
		if (strings.HasSuffix(variable, "_HOME") || strings.HasSuffix(variable, "ROOT")) && filepath.IsAbs(dir) {
			if top, name := v.locate(dir); top != "" && name != "." && !project.Tracks(name) {
				toolchains = append(toolchains, filepath.Join(top, name))
			}
		}
	}
	v.path, v.open = path, append(v.open, toolchains...)

	for _, dir := range host.editableDirs {
		if top, name := v.locate(dir); top != "" {
			v.pythonPath = append(v.pythonPath, filepath.Join(s.Tree.Top, name))
		}
	}
	v.editable = slices.ContainsFunc(v.checkouts, func(top string) bool { return strings.Contains(host.editableFinders, top+"/") })
	return v, nil
}

// searchPath returns the site's PATH, and the parts of the checkouts that its programs need.
func (s *Site) searchPath(ctx context.Context, v checkoutView, project deps.Project) (path, toolchains []string, err error) {
	var last []string
	for _, dir := range s.sites.host().path {
		switch top, name := v.locate(dir); {
		case top == "":
		case name != "." && !project.Tracks(name):
			toolchains = append(toolchains, toolchainAround(top, name, project)...)
		default:
			tools, err := s.sites.repo.Checkout.IgnoredIn(ctx, top, name)
			if err != nil {
				return nil, nil, err
			}
			toolchains = append(toolchains, tools...)
			if ours := filepath.Join(s.Tree.Top, name); shadowsProgram(ours, dir) {
				last = append(last, ours)
			} else {
				path = append(path, ours)
			}
			if len(tools) == 0 {
				continue
			}
		}
		path = append(path, dir)
	}
	return append(path, last...), toolchains, nil
}

// closedParts returns the checkouts that lead.yaml does not open. Of one that is
// the home folder or the whole disk, it returns only what the commit tracks there.
func (h *host) closedParts(checkouts []string, project deps.Project) (closed []string) {
	for _, top := range checkouts {
		switch {
		case h.names(top):
		case top == disk.RealPath(h.home) || top == "/":
			entries, _ := os.ReadDir(top)
			for _, entry := range entries {
				if project.Tracks(entry.Name()) {
					closed = append(closed, filepath.Join(top, entry.Name()))
				}
			}
		default:
			closed = append(closed, top)
		}
	}
	return closed
}

// toolchainAround returns what the programs in an untracked folder need: the
// outermost untracked folder around it, and for Node the packages further up.
func toolchainAround(top, name string, project deps.Project) []string {
	for parent := filepath.Dir(name); parent != "." && !project.Tracks(parent); parent = filepath.Dir(name) {
		name = parent
	}
	dirs := []string{filepath.Join(top, name)}
	if filepath.Base(name) == "node_modules" {
		for dir := filepath.Dir(name); dir != "."; {
			dir = filepath.Dir(dir)
			dirs = append(dirs, filepath.Join(top, dir, "node_modules"))
		}
	}
	return dirs
}

// shadowsProgram reports whether the commit's folder has a file that the user's
// lacks and that is named like a program on PATH. An author could so replace grep.
func shadowsProgram(ours, theirs string) bool {
	entries, _ := os.ReadDir(ours)
	return slices.ContainsFunc(entries, func(entry os.DirEntry) bool {
		if exists(filepath.Join(theirs, entry.Name())) {
			return false
		}
		_, err := exec.LookPath(entry.Name())
		return err == nil
	})
}

// findEditableInstalls reads the Python environments on PATH. It returns the
// folders that their .pth files add, and the text of their import hooks.
func findEditableInstalls(path []string, home string) (dirs []string, finders string) {
	for _, prefix := range append(slices.Clone(path), filepath.Join(home, ".local", "bin")) {
		env := os.DirFS(filepath.Dir(prefix))
		// Glob fails only on a malformed pattern.
		lists, _ := fs.Glob(env, "lib/python*/site-packages/*.pth")
		hooks, _ := fs.Glob(env, "lib/python*/site-packages/__editable__*.py")
		for _, name := range append(lists, hooks...) {
			data, _ := fs.ReadFile(env, name)
			if filepath.Ext(name) == ".py" {
				finders += string(data)
				continue
			}
			for line := range strings.Lines(string(data)) {
				if line = strings.TrimSpace(line); filepath.IsAbs(line) && !slices.Contains(dirs, line) {
					dirs = append(dirs, line)
				}
			}
		}
	}
	return dirs, finders
}
