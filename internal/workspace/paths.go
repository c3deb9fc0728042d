package workspace

import (
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// realPath resolves the links in as much of name as exists. Sandboxes and
// tools compare real paths.
func realPath(name string) string {
	if real, err := filepath.EvalSymlinks(name); err == nil {
		return real
	}
	if parent := filepath.Dir(name); parent != name {
		return filepath.Join(realPath(parent), filepath.Base(name))
	}
	return name
}

// fromRoot turns a path of the API into one from the top of the repository.
func (r *Repo) fromRoot(name string) string { return path.Join(r.prefix, name) }

func (r *Repo) allFromRoot(names []string) []string {
	paths := make([]string, len(names))
	for i, name := range names {
		paths[i] = r.fromRoot(name)
	}
	return paths
}

// toRoot is the inverse of fromRoot.
func (r *Repo) toRoot(name string) string {
	if inside, ok := strings.CutPrefix(name, r.prefix); ok {
		return inside
	}
	// Rel fails only when one of the two is absolute.
	outside, _ := filepath.Rel(r.prefix, name)
	return outside
}

func (r *Repo) allToRoot(paths []string) []string {
	names := make([]string, len(paths))
	for i, name := range paths {
		names[i] = r.toRoot(name)
	}
	return names
}

// pathSet holds files and folders, as paths from the top of a tree.
type pathSet []string

// covers reports whether name is in the set, or in a folder that is.
func (s pathSet) covers(name string) bool {
	return slices.ContainsFunc(s, func(member string) bool { return name == member || within(name, member) })
}

// leadsTo reports whether the folder dir holds a member of the set.
func (s pathSet) leadsTo(dir string) bool {
	return slices.ContainsFunc(s, func(member string) bool { return within(member, dir) })
}

// below returns the members inside the folder dir, as paths from there.
func (s pathSet) below(dir string) (inside pathSet) {
	for _, member := range s {
		if within(member, dir) {
			inside = append(inside, member[len(dir)+1:])
		}
	}
	return inside
}

func within(name, dir string) bool {
	return len(name) > len(dir) && name[len(dir)] == '/' && strings.HasPrefix(name, dir)
}

// recordPaths are where the lead keeps its record. No snapshot holds them.
func (r *Repo) recordPaths() pathSet {
	return pathSet{r.fromRoot(".moai/state"), r.fromRoot(".moai/reports")}
}

func parentOf(name string) string { return name[:max(strings.LastIndexByte(name, '/'), 0)] }

func validPath(name string) bool {
	return !strings.Contains(name, "\x00") && !slices.ContainsFunc(strings.Split(name, "/"), func(part string) bool {
		return part == "" || part == "." || part == ".." || strings.EqualFold(part, ".git")
	})
}
