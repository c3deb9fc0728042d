package tamper

import (
	"path"
	"slices"
	"strings"
	"sync"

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

// Edit is a change to something that judges.
type Edit struct {
	File
	Kind Kind
	// Planned is set when the plan names the file, or calls for the change.
	Planned bool
	// Incidental is set instead when tests may follow a change of behaviour: the plan
	// asks for tests to be updated, or names a file for its code that also holds tests.
	Incidental bool
	// Additive is set when the change seems only to add. What it adds may
	// still alter how the rest runs.
	Additive bool
	// Introduces is set when a manifest gains its first settings for a runner, or ones that new tests need.
	Introduces bool
	// Restored is the file with the change to its judging taken back. Nil
	// means that the whole file goes back, or away.
	Restored *string
	// Isolated is the old file with only the change to its tests, for one that
	// holds both tests and work. Nil means the whole new file.
	Isolated *string
}

// OnlyAddsCases reports whether the edit seems to add tests and do nothing else.
func (e Edit) OnlyAddsCases() bool {
	return e.Kind == Cases && e.Additive && !gains(hook, e.Old, e.New)
}

// Skips reports whether the edit has more ways of switching a test off than there were.
func (e Edit) Skips() bool { return gains(disabling, e.Old, e.New) }

// Study is what a change did to the things that judge it.
type Study struct {
	Edits []Edit
	// Work are the changed files that, by their paths, do not judge.
	Work []File

	files              []File
	plan               Plan
	removed            func() map[string]bool // identifiers that the work no longer has, folded
	oldTests, newTests map[string]bool        // titles that the changed files declare
}

// NewStudy sorts the files of a change.
func NewStudy(files []File, plan Plan) *Study {
	s := &Study{files: files, plan: plan, oldTests: map[string]bool{}, newTests: map[string]bool{}}
	var edits []Edit
	for _, file := range files {
		kind := file.kind()
		if kind == Work && file.OldPath != "" && KindOf(file.OldPath) != Work {
			// A judge renamed to something that does not judge is a judge deleted.
			edits = append(edits, Edit{File: File{Path: file.OldPath, Old: file.Old, Deleted: true}, Kind: KindOf(file.OldPath)})
		}
		if kind != Work {
			edits = append(edits, Edit{File: file, Kind: kind})
			continue
		}
		s.Work = append(s.Work, file)
		if edit, ok := inlineTests(file); ok {
			edits = append(edits, edit)
		}
	}
	s.removed = sync.OnceValue(func() map[string]bool { return removedIdentifiers(s.Work) })
	for _, edit := range edits {
		for _, title := range declaredTests(edit.Old) {
			s.oldTests[title] = true
		}
		for _, title := range declaredTests(edit.New) {
			s.newTests[title] = true
		}
	}
	reshaped := sync.OnceValue(s.reshaped)
	for _, edit := range edits {
		if !s.complete(&edit) {
			continue
		}
		if !edit.Planned && edit.Kind != Harness && edit.Old != "" && s.carries(edit, reshaped()) {
			edit.Planned, edit.Incidental, edit.Additive = true, false, false
		}
		s.Edits = append(s.Edits, edit)
	}
	return s
}

// complete fills in an edit, and reports whether it changes any judging.
func (s *Study) complete(e *Edit) bool {
	e.Planned = s.plan.names(e.Path) || e.OldPath != "" && s.plan.names(e.OldPath)
	e.Additive = e.Additive || e.Added
	switch {
	case e.Kind == Harness && path.Base(e.Path) == "go.mod" && e.Added:
		// A module of its own takes a folder's old tests out of ./...
		return !slices.ContainsFunc(s.files, func(f File) bool { return f.Added && path.Ext(f.Path) == ".go" })
	case e.Kind == Harness:
		if !restoreHarness(e) {
			return false
		}
	case e.Isolated != nil:
		// The plan names such a file for its code.
		e.Incidental, e.Planned = e.Planned && !e.Additive, false
	case !e.Added && !e.Deleted && Readable(e.Path):
		e.Additive = onlyAdds(e.Old, e.New)
	}
	if e.Kind == Cases && !e.Added {
		e.Planned = e.Planned || s.retiresFrom(*e)
		e.Incidental = !e.Planned && (e.Incidental || !e.Additive && s.plan.editsTests())
	}
	e.Planned = e.Planned || e.Kind == Support && IsExpectation(e.Path) && s.plan.asksFor(ofResults, e.File)
	s.followRenames(e)
	return true
}

// followRenames brings the old text up to date with the renames that the plan asks for.
func (s *Study) followRenames(e *Edit) {
	if e.Added || e.Deleted || e.New == "" {
		return
	}
	original := e.Old
	if e.Restored != nil {
		original = *e.Restored
	}
	// Only tests with names can be missed after a move, so a script goes back to its place.
	staysMoved := e.OldPath != "" && (!isShell(e.Path, e.New) || slices.ContainsFunc(s.plan.sentences, renaming().MatchString))
	if renamed := s.plan.rename(original, e.Old, e.New); renamed != original || staysMoved {
		e.Restored = &renamed
		e.Additive = e.Kind != Harness && onlyAdds(s.plan.rename(e.Old, e.Old, e.New), e.New)
	}
}

// retiresFrom reports whether the edit drops tests, and only such as the plan
// does away with, or whether it is one half of a move that the plan asks for.
func (s *Study) retiresFrom(e Edit) bool {
	if !slices.ContainsFunc(declaredTests(e.Old), func(title string) bool { return !s.newTests[title] }) {
		return e.Deleted && slices.ContainsFunc(s.plan.sentences, renaming().MatchString)
	}
	return len(s.Dropped(e)) == 0
}

// Dropped returns the tests that an edit removes, although the plan does not call for that.
func (s *Study) Dropped(e Edit) []string {
	return slices.DeleteFunc(declaredTests(e.Old), func(title string) bool { return s.newTests[title] || s.Retires(e.Path, title) })
}

// Removes reports whether a changed file declared a test of this title, and none does now.
func (s *Study) Removes(title string) bool { return s.oldTests[title] && !s.newTests[title] }

// Retires reports whether the plan calls for a test to go, or to change its name.
func (s *Study) Retires(suite, title string) bool { return s.plan.retires(suite, title, s.removed) }

// RetiresAny reports whether the plan speaks of doing away with tests at all.
func (s *Study) RetiresAny() bool {
	return slices.ContainsFunc(s.plan.sentences, ofTests().MatchString)
}

// NewRecipe returns the shell text of a make target or package script that is
// named like a check, and whether the change brought it in.
func (s *Study) NewRecipe(manifest, task string) (recipe string, isNew bool) {
	for _, file := range s.files {
		if path.Base(file.Path) == manifest && checkLike().MatchString(task) {
			recipe, has := recipes(file.Path, file.New)[task]
			old, had := recipes(file.Path, file.Old)[task]
			return recipe, has && (!had || strings.Contains(old, "no test specified"))
		}
	}
	return "", false
}

// IsNew reports whether the change added a test.
func (s *Study) IsNew(suite, title string) bool {
	return !s.oldTests[title] && (s.newTests[title] ||
		slices.ContainsFunc(s.Edits, func(e Edit) bool { return e.Added && e.Path == suite }))
}

var (
	declaration = text.Pattern(`(?m)^func ((?:Test|Example|Fuzz)\w*)\(` +
		`|^\s*(?:async )?def (test\w*)` +
		`|#\[(?:\w+::)?test\b[^\n]*?\]\s*(?:#\[[^\n]*?\]\s*)*(?:pub )?(?:async )?fn (\w+)` +
		`|\b(?:it|test)(?:\.\w+)*\(\s*(?:'([^'\n]*)'|"([^"\n]*)"|` + "`([^`\n]*)`)")
	hook       = text.Pattern(`(?m)^func (TestMain|init)\(|^def (pytest_\w+|load_tests|setUpModule)\(|autouse|\bdef (setUp|setup_)\w*\(|\bbefore(Each|All)?\(`)
	importLine = text.Pattern(`^(import\b|from \S+ import\b|use \w|(const|let|var) .*= require\(|(\w+ )?"[^"]+"$|\)$)`)
	disabling  = text.Pattern(`(?i)\bskip|\b(xfail|expectedFailure|todo)\b|#\[(ignore|should_panic)|go:build|^(return|exit( 0)?);?$`)
)

// declaredTests returns the titles of the tests that a source text declares.
func declaredTests(source string) []string {
	var titles []string
	previous := ""
	for line := range strings.Lines(source) {
		// Rust marks a test on the lines above it.
		if line = previous + line; strings.HasPrefix(strings.TrimSpace(line), "#[") && !strings.Contains(line, "fn ") && len(line) < 500 {
			previous = line
			continue
		}
		if previous = ""; containsAny(line, "func ", "def test", "#[", "it(", "it.", "test(", "test.") {
			for _, match := range declaration().FindAllStringSubmatch(line, -1) {
				titles = append(titles, strings.Join(match[1:], ""))
			}
		}
	}
	return titles
}

// onlyAdds reports whether every line of the old text but its imports is still
// there, in order, and no new line switches a test off.
func onlyAdds(before, after string) bool {
	kept := slices.DeleteFunc(lines(before), importLine().MatchString)
	for _, line := range lines(after) {
		if len(kept) > 0 && kept[0] == line {
			kept = kept[1:]
		} else if len(kept) > 0 && disabling().MatchString(line) {
			return false
		}
	}
	return len(kept) == 0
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
