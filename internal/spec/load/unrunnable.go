package load

import (
	"cmp"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"mvdan.cc/sh/v3/syntax"

	"lead/internal/check"
	"lead/internal/check/shell"
	"lead/internal/spec"
	"lead/internal/spec/md"
	"lead/internal/spec/plan"
	"lead/internal/spec/source"
	"lead/internal/text"
)

// maxEntries bounds the search of a project for the file that a short path means.
const maxEntries = 100_000

// project is what a SPEC's commands will find around them.
type project struct {
	root string
	// listed holds the entries of Files: lines, and planned the SPEC's own files and every path that it names.
	listed, planned []string
	// files and functions are costly, and few SPECs need them.
	files     func() []string
	functions func() map[string]string
}

// omitUnrunnable takes out each command lifted from prose that the project shows
// no work could make run. The binder or the peer then gets what it was to show.
func omitUnrunnable(s *spec.Spec, docs []*md.Doc) {
	p := project{root: s.Root, planned: slices.Concat(s.Files, s.Mentioned)}
	for _, m := range s.Milestones {
		p.listed, p.planned = append(p.listed, m.Listed...), append(p.planned, m.Files...)
	}
	p.files = sync.OnceValue(p.walk)
	p.functions = sync.OnceValue(p.readFunctions)
	folders := newFolders(s, p, docs)
	for i := range s.Criteria {
		c := &s.Criteria[i]
		// The scripts of a criterion share a checkout, so one may make what the next reads.
		written, stepped := false, false
		c.Scripts = slices.DeleteFunc(slices.Clone(c.Scripts), func(script check.Script) bool {
			at, forPerson := spec.Pos{File: c.ScriptFile, Line: script.Line}, c.ID == plan.VerificationID
			step := whyStep(script, s.Format, forPerson, stepped)
			stepped = stepped || step != "" && step != reformats
			why := cmp.Or(step, p.obstacle(script, written))
			if why == "" {
				// The folder is a guess, so it is no fault of the plan's, as an obstacle is.
				step = folders.whyElsewhere(script, at, script.Inline || forPerson)
				why = step
			}
			if why == "" {
				written = written || slices.ContainsFunc(script.Statements, mayCreateFiles)
				return false
			}
			c.Omitted = append(c.Omitted, spec.Omission{Command: script.Source, Why: why, Step: step != "", At: at})
			for _, st := range script.Statements {
				c.Unread = append(c.Unread, st.Text+": "+st.Expected())
			}
			return true
		})
	}
}

func mayCreateFiles(st check.Statement) bool {
	c := check.Classify(st)
	return c.MayWrite() && c.Demand.Runner == "" && !c.Compares()
}

// obstacle says why a script cannot run, or returns "". A fence runs as it is written.
func (p project) obstacle(script check.Script, written bool) string {
	if !script.Inline {
		return ""
	}
	for _, name := range neededPaths(script) {
		if full := p.fullPath(name); full != "" && !written {
			return fmt.Sprintf("%s does not exist, and seems to be short for %s", name, full)
		}
	}
	loads := slices.ContainsFunc(script.Shapes(), func(sh shell.Shape) bool {
		return sh.CallsAny(func(c shell.Call) bool { return c.Is("source . eval") })
	})
	for _, name := range script.Programs() {
		// Reading the project's scripts is worth it only for a name that is spelt as functions are.
		if !loads && strings.Contains(name, "_") && p.functions()[name] != "" {
			return fmt.Sprintf("%s is a function of %s, which the command does not load", name, p.functions()[name])
		}
	}
	return ""
}

// fullPath returns a path that ends in name, if name itself neither exists nor is to be written.
func (p project) fullPath(name string) string {
	if _, err := os.Lstat(filepath.Join(p.root, name)); err == nil || slices.ContainsFunc(p.listed, covers(name)) {
		return ""
	}
	// A plan's prose, too, calls a file by its base name once it has given the path.
	full := endingIn(p.planned, name)
	if slices.ContainsFunc(p.planned, covers(name)) && (full == "" || strings.Contains(name, "/")) {
		return ""
	}
	if full != "" {
		return full
	}
	return endingIn(p.files(), name)
}

// covers returns a test of whether writing a planned file, folder or glob can make name exist.
func covers(name string) func(planned string) bool {
	return func(planned string) bool {
		matches, _ := path.Match(planned, name)
		folder, _, deep := strings.Cut(planned, "**")
		planned = path.Clean(planned)
		return matches || deep && strings.HasPrefix(name, folder) || strings.HasPrefix(name+"/", planned+"/") || strings.HasPrefix(planned, name+"/")
	}
}

// endingIn returns the first file, or folder of one, whose path ends in name.
func endingIn(files []string, name string) string {
	for _, file := range files {
		if before, _, ok := strings.Cut(path.Clean(file)+"/", "/"+name+"/"); ok {
			return before + "/" + name
		}
	}
	return ""
}

// walk lists the project's own files. A folder that cannot be read only leaves its files unknown.
func (p project) walk() []string {
	var files []string
	_ = fs.WalkDir(os.DirFS(p.root), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case len(files) == maxEntries:
			return fs.SkipAll
		case err != nil:
		case !entry.IsDir():
			files = append(files, name)
		case text.OneOf(entry.Name(), ".git node_modules vendor .venv venv target testdata worktrees"):
			return fs.SkipDir
		}
		return nil
	})
	return files
}

// readFunctions maps each function of the project's shell scripts to its file.
func (p project) readFunctions() map[string]string {
	functions := map[string]string{}
	for _, name := range p.files() {
		if !text.OneOf(path.Ext(name), ".sh .bash") {
			continue
		}
		content, _ := source.Read(p.root, filepath.Join(p.root, name))
		file, err := shell.Parse(content)
		if err != nil {
			continue
		}
		for decl := range shell.Nodes[*syntax.FuncDecl](file) {
			if decl.Name != nil {
				functions[decl.Name.Value] = name
			}
		}
	}
	return functions
}
