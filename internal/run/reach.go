package run

import (
	"path"
	"slices"

	"lead/internal/git"
	"lead/internal/spec"
)

// reach is the files on which a criterion's result may depend. It only picks
// what to check early: the final check covers every criterion.
type reach struct {
	// likely are the paths that its milestone declares or its commands name.
	likely []string
	// inputs has all that its commands can read, unless they are open to anything.
	inputs []string
	open   bool
}

// reaches returns the reach of each criterion, by id.
func reaches(s *spec.Spec) map[string]reach {
	declared := map[string][]string{}
	for _, m := range s.Work() {
		declared[m.ID] = m.Files
	}
	all := map[string]reach{}
	for _, c := range s.Criteria {
		r := reach{likely: slices.Clone(declared[c.Milestone])}
		for _, script := range c.Scripts {
			inputs, known := script.Inputs()
			r = reach{append(r.likely, script.Paths()...), append(r.inputs, inputs...), r.open || !known}
		}
		all[c.ID] = r
	}
	return all
}

// footprint is the paths that some work changed.
type footprint struct {
	// edited has the files that were there before, and the folders they are in.
	edited map[string]bool
	// touched has every file and every folder above one.
	touched map[string]bool
	// relinked is set if a path may now lead elsewhere.
	relinked bool
}

func footprintOf(changes []git.Change) footprint {
	f := footprint{edited: map[string]bool{}, touched: map[string]bool{}}
	for _, c := range changes {
		if c.Status != git.Added {
			f.edited[c.Path], f.edited[c.OldPath], f.edited[path.Dir(c.Path)] = true, true, true
		}
		f.relinked = f.relinked || c.Mode == git.Submodule || c.Mode == git.Symlink
		for _, name := range []string{c.Path, c.OldPath} {
			for ; !f.touched[name]; name = path.Dir(name) {
				f.touched[name] = true
			}
		}
	}
	delete(f.edited, ".")
	return f
}

func (f footprint) likelyAffects(r reach) bool {
	return slices.ContainsFunc(r.likely, func(name string) bool { return f.edited[name] })
}

func (f footprint) canAffect(r reach) bool {
	return r.open || f.relinked || slices.ContainsFunc(r.inputs, func(name string) bool { return f.touched[name] })
}
