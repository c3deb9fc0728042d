package git

import (
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// FromRoot turns a path of the API into one from the top of the repository.
func (r *Repo) FromRoot(name string) string { return path.Join(r.Prefix, name) }

// AllFromRoot is FromRoot for several paths.
func (r *Repo) AllFromRoot(names []string) []string {
	paths := make([]string, len(names))
	for i, name := range names {
		paths[i] = r.FromRoot(name)
	}
	return paths
}

// ToRoot is the inverse of FromRoot.
func (r *Repo) ToRoot(name string) string {
	if inside, ok := strings.CutPrefix(name, r.Prefix); ok {
		return inside
	}
	// Rel fails only when one of the two is absolute.
	outside, _ := filepath.Rel(r.Prefix, name)
	return outside
}

// AllToRoot is ToRoot for several paths.
func (r *Repo) AllToRoot(paths []string) []string {
	names := make([]string, len(paths))
	for i, name := range paths {
		names[i] = r.ToRoot(name)
	}
	return names
}

// PathSet holds files and folders, as paths from the top of a tree.
type PathSet []string

// Covers reports whether name is in the set, or in a folder that is.
func (s PathSet) Covers(name string) bool {
	return slices.ContainsFunc(s, func(member string) bool { return name == member || within(name, member) })
}

// LeadsTo reports whether the folder dir holds a member of the set.
func (s PathSet) LeadsTo(dir string) bool {
	return slices.ContainsFunc(s, func(member string) bool { return within(member, dir) })
}

// Below returns the members inside the folder dir, as paths from there.
func (s PathSet) Below(dir string) (inside PathSet) {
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

// RecordPaths are where the lead keeps its record. No snapshot holds them.
func (r *Repo) RecordPaths() PathSet {
	return PathSet{r.FromRoot(".moai/state"), r.FromRoot(".moai/reports")}
}

func validPath(name string) bool {
	return !strings.Contains(name, "\x00") && !slices.ContainsFunc(strings.Split(name, "/"), func(part string) bool {
		return part == "" || part == "." || part == ".." || strings.EqualFold(part, ".git")
	})
}
