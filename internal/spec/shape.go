package spec

import (
	"maps"
	"path"
	"slices"
	"strings"
)

// Mode is the way a SPEC is carried out.
type Mode string

const (
	// Direct does a SPEC without milestones as one piece.
	Direct Mode = "direct"
	// Serial does one milestone after another.
	Serial Mode = "serial"
	// Sweep shards one mechanical rule over writers that work at once.
	Sweep Mode = "sweep"
)

// Mode returns the way s is carried out.
func (s *Spec) Mode() Mode {
	switch {
	case s.Direct:
		return Direct
	case s.Sweeping:
		return Sweep
	default:
		return Serial
	}
}

// Shape holds the three counts that choose the coordinator.
type Shape struct {
	Milestones, Files int
	Domains           []string
}

// Shape counts the milestones, the files to write and their domains.
func (s *Spec) Shape() Shape {
	files, domains := map[string]bool{}, map[string]bool{}
	add := func(names []string) {
		for _, name := range names {
			files[name], domains[Domain(name)] = true, true
		}
	}
	add(s.Mentioned)
	for _, m := range s.Milestones {
		add(m.Files)
	}
	return Shape{Milestones: len(s.Milestones), Files: len(files), Domains: slices.Sorted(maps.Keys(domains))}
}

// ManagerLead reports whether the work is large enough for recon and parallel writers.
func (s Shape) ManagerLead() bool {
	return s.Milestones >= 3 && s.Files >= 10 && len(s.Domains) >= 3
}

// Domain returns the first folder of a file's path, or the second if the first
// only groups others, as internal and src do. Files in the root share the domain ".".
func Domain(file string) string {
	top, rest, nested := strings.Cut(strings.TrimPrefix(file, "./"), "/")
	if !nested {
		return "."
	}
	if next, _, deeper := strings.Cut(rest, "/"); deeper && isContainer(top) {
		return path.Join(top, next)
	}
	return top
}

func isContainer(folder string) bool {
	switch folder {
	case "internal", "src", "packages", "pkg", "cmd", "apps", "crates", "lib", "libs", "services", "modules":
		return true
	}
	return false
}
