package judges

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"lead/internal/text"
)

// File is one changed file. Its texts are empty unless it is Readable.
type File struct {
	// Path is where it is now, and OldPath where it was, if it was renamed.
	Path, OldPath  string
	Old, New       string
	Added, Deleted bool
	Executable     bool
}

func (f File) oldPath() string { return cmp.Or(f.OldPath, f.Path) }

// Edit is a change to something that judges.
type Edit struct {
	File
	Kind Kind
	// Listed is set when the plan's "Files:" line has the file.
	Listed bool
	// Additive is set when every old line is still there. What was added may
	// still alter how the rest runs.
	Additive bool
	// Reach is which tests it can affect.
	Reach Reach
	// Dependency is set when the edit points the project at another published package.
	Dependency bool
	// Restored is the file with the change to its judging taken back. Nil
	// means that the whole file goes back, or away.
	Restored *string
	// Isolated is the old file with only the change to its tests, for one that
	// holds both tests and work. Nil means the whole new file.
	Isolated *string
	// amidCode is set for a change to tests that Old and New leave out, since they stand amid a file's code.
	amidCode bool
}

// Change is the files that differ between two commits, sorted into judges and work.
type Change struct {
	Edits []Edit
	// Work are the changed files that, by their paths, do not judge.
	Work []File

	files  []File
	listed List
	// oldTests and newTests hold the titles that the changed files declare.
	oldTests, newTests map[string]bool
}

// Sort sorts the files of a change.
func Sort(files []File, listed List) *Change {
	c := &Change{files: files, listed: listed, oldTests: map[string]bool{}, newTests: map[string]bool{}}
	for _, file := range files {
		kind := file.kind()
		if kind != Work {
			c.add(Edit{File: file, Kind: kind})
			continue
		}
		if was := KindOf(file.oldPath()); was != Work {
			// A judge renamed to something that does not judge is a judge deleted.
			c.add(Edit{File: File{Path: file.OldPath, Old: file.Old, Deleted: true}, Kind: was})
		}
		c.Work = append(c.Work, file)
		if edit, ok := embeddedTests(file); ok {
			c.add(edit)
		}
	}
	return c
}

// add completes an edit, and keeps it if it changes any judging.
func (c *Change) add(e Edit) {
	e.Listed = c.listed.hasFile(e.File)
	e.Additive = e.Additive || e.Added
	switch {
	case e.Kind == Harness && path.Base(e.Path) == "go.mod" && e.Added:
		// Below the root, a module without new code only takes a folder's old tests out of ./...
		if e.Path == "go.mod" || slices.ContainsFunc(c.files, func(f File) bool { return f.Added && path.Ext(f.Path) == ".go" }) {
			return
		}
		e.Additive = false
	case e.Kind == Harness:
		if !restoreHarness(&e) {
			return
		}
	case e.Isolated == nil && !e.Added && !e.Deleted && Readable(e.Path):
		e.Additive = e.OldPath == "" && onlyAdds(e.Old, e.New)
	}
	for _, title := range titles(e.oldPath(), e.Old) {
		c.oldTests[title] = true
	}
	for _, title := range titles(e.Path, e.New) {
		c.newTests[title] = true
	}
	e.Reach = c.reachOf(e)
	c.Edits = append(c.Edits, e)
}

var (
	disabling = text.Pattern(`(?i)\bskip|\b(xfail|expectedFailure|todo)\b|#\[(ignore|should_panic)|go:build|^(return|exit( 0)?);?$`)
	// proseComment needs the space that directives and attributes lack.
	proseComment = text.Pattern(`^(//|#) `)
)

// onlyAdds reports whether every line of the old text but its imports is still
// there, in order, and no new line among them switches a test off.
func onlyAdds(before, after string) bool {
	kept := slices.DeleteFunc(lines(before), importLine().MatchString)
	for _, line := range lines(after) {
		if len(kept) > 0 && kept[0] == line {
			kept = kept[1:]
		} else if len(kept) > 0 && disabling().MatchString(line) && !proseComment().MatchString(line) {
			return false
		}
	}
	return len(kept) == 0
}

// gains reports whether a pattern matches more often than it did.
func gains(p pattern, before, after string) bool {
	return len(p().FindAllStringIndex(after, -1)) > len(p().FindAllStringIndex(before, -1))
}

// lines returns the lines that are not blank, with their white space evened out.
func lines(source string) []string {
	var found []string
	for line := range strings.Lines(source) {
		if fields := strings.Fields(line); len(fields) > 0 {
			found = append(found, strings.Join(fields, " "))
		}
	}
	return found
}

// Paths returns the old and new paths of the edited files.
func Paths(edits []Edit) []string {
	var paths []string
	for _, e := range edits {
		paths = append(paths, e.Path, e.oldPath())
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}
