package stage

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/google/renameio/v2"
	"github.com/rogpeppe/go-internal/diff"

	"lead/internal/crew"
	"lead/internal/event"
	"lead/internal/problem"
	"lead/internal/project"
	"lead/internal/record"
	"lead/internal/run"
	"lead/internal/spec"
	"lead/internal/spec/load"
	"lead/internal/spec/origin"
	"lead/internal/spec/source"
	"lead/internal/text"
)

// AmendOptions say how a SPEC is to change.
type AmendOptions struct {
	// Change is the user's words. It may be empty if From is set.
	Change string
	// From is a newer version of the SPEC's source, which the SPEC is to follow.
	From  *Document
	Watch func(event.Event)
}

// Amendment is a SPEC after a planner has edited it.
type Amendment struct {
	Spec *spec.Spec
	// Diff is the change to its files, as a unified diff.
	Diff string
}

// amended is the SPEC that a planner is editing.
type amended struct {
	spec *spec.Spec
	// folder holds its files, and before is their content when the planner began.
	folder string
	before draft
}

// Amend has a planner edit a SPEC of any format in the user's checkout. It takes
// no lock: a run that is under way takes the edit up after its present step.
func Amend(ctx context.Context, p *project.Project, s *spec.Spec, o AmendOptions) (Amendment, error) {
	if o.Change = strings.TrimSpace(o.Change); o.Change == "" && o.From == nil {
		return Amendment{}, problem.Input("the change is empty").Fix(`lead plan --amend %s "what to change"`, run.Arg(s))
	}
	if o.From != nil && s.Format != spec.MoAI {
		return Amendment{}, problem.Input("%s was not written from a document, so it cannot follow one", s.ID).Fix("lead plan --from FILE")
	}
	if err := o.From.validate(); err != nil {
		return Amendment{}, err
	}
	// The planner sees the work so far, so that it changes what is left to do.
	base, started, err := p.Repo.Refs.Resolve(ctx, record.BranchRef(s.ID))
	if err == nil && !started {
		base, err = p.Repo.Refs.Head(ctx)
	}
	if err != nil {
		return Amendment{}, err
	}
	pl, err := newPlanning(ctx, p, PlanOptions{Goal: o.Change, From: o.From, ID: s.ID, Base: base, Quick: true, Watch: o.Watch})
	if err != nil {
		return Amendment{}, err
	}
	ctx, stopLogging := pl.emit.LogWaits(ctx)
	defer stopLogging()
	if pl.amends, err = openAmended(s); err != nil {
		return Amendment{}, err
	}
	if pl.fixed, err = pl.amends.sourceFiles(pl.PlanOptions); err != nil {
		return Amendment{}, err
	}
	d, err := pl.withPlanner(ctx)
	if err != nil {
		return Amendment{}, crew.AsProblem(err)
	}
	result := Amendment{}
	if result.Diff, err = pl.amends.write(d); err != nil {
		return Amendment{}, pl.giveUp(d, err)
	}
	result.Spec, err = load.Again(s)
	return result, err
}

func openAmended(s *spec.Spec) (*amended, error) {
	a := &amended{spec: s, folder: s.Path, before: draft{}}
	if s.Format == spec.Plan {
		a.folder = filepath.Dir(s.Path)
	}
	for _, name := range s.Files {
		file := filepath.Join(s.Root, name)
		data, err := os.ReadFile(file)
		if err != nil {
			return nil, err
		}
		if file != s.ChecksPath {
			a.before[source.Relative(a.folder, file)] = string(data)
		}
	}
	return a, nil
}

// sourceFiles returns the record of the SPEC's source, as it is to be after the change.
func (a *amended) sourceFiles(o PlanOptions) (draft, error) {
	if o.From != nil {
		return o.sourceFiles(a.spec.Root)
	}
	files := draft{}
	if a.spec.Source != nil {
		for _, name := range []string{origin.RecordFile, origin.CopyFile} {
			if data, err := os.ReadFile(filepath.Join(a.folder, name)); err == nil {
				files[name] = string(data)
			}
		}
	}
	return files, nil
}

// handOver puts the SPEC's files in the planner's folder. The worktree's links are not followed out of it.
func (a *amended) handOver(worktree, folder string) error {
	root, err := os.OpenRoot(worktree)
	if err != nil {
		return err
	}
	defer root.Close()
	if err := root.RemoveAll(folder); err != nil {
		return err
	}
	for name, content := range a.before {
		file := path.Join(folder, name)
		if err := errors.Join(root.MkdirAll(path.Dir(file), 0o777), root.WriteFile(file, []byte(content), 0o666)); err != nil {
			return err
		}
	}
	return nil
}

// read returns what the SPEC would be with these files, in its own format.
func (a *amended) read(d draft) (*spec.Spec, error) {
	folder := source.Relative(a.spec.Root, a.folder)
	if !filepath.IsLocal(folder) {
		folder = "."
	}
	return d.readAt(folder, source.Relative(a.folder, a.spec.Path))
}

// write replaces the files that changed, unless the user has edited one meanwhile.
func (a *amended) write(d draft) (string, error) {
	var changed []string
	for _, name := range slices.Sorted(maps.Keys(d)) {
		now, err := os.ReadFile(filepath.Join(a.folder, name))
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return "", err
		}
		before, given := a.before[name]
		switch {
		case d[name] == string(now) || given && d[name] == before:
			continue
		case path.Ext(name) == ".md" && spec.WithoutStatus(now) != spec.WithoutStatus([]byte(before)):
			return "", problem.Blocked("%s was edited while the planner worked, so nothing was written", name).Fix("run the same command again")
		}
		changed = append(changed, name)
	}
	var diffs strings.Builder
	for _, name := range changed {
		file := filepath.Join(a.folder, name)
		if target, err := filepath.EvalSymlinks(file); err == nil {
			file = target
		}
		if err := renameio.WriteFile(file, []byte(d[name]), 0o644); err != nil {
			return "", fmt.Errorf("write %s: %w", name, err)
		}
		if shown := source.Relative(a.spec.Root, filepath.Join(a.folder, name)); name != origin.RecordFile && name != origin.CopyFile {
			diffs.Write(diff.Diff("a/"+shown, []byte(text.Decode([]byte(a.before[name]))), "b/"+shown, []byte(text.Decode([]byte(d[name])))))
		}
	}
	return diffs.String(), nil
}

// newDefects returns those that the change brought in. It need not mend the ones that were known.
func (a *amended) newDefects(d draft, found, known defects) defects {
	if !slices.ContainsFunc(slices.Collect(maps.Keys(d)), func(name string) bool {
		return name != origin.RecordFile && name != origin.CopyFile && d[name] != a.before[name]
	}) {
		return defects{faults: []string{"no file in the SPEC's folder was changed"}}
	}
	isIn := func(old []string) func(string) bool {
		return func(defect string) bool {
			return slices.ContainsFunc(old, func(was string) bool { return withoutLines(was) == withoutLines(defect) })
		}
	}
	return defects{slices.DeleteFunc(found.faults, isIn(known.faults)), slices.DeleteFunc(found.weaknesses, isIn(known.weaknesses))}
}

var lineNumber = text.Pattern(`:\d+:`)

// withoutLines lets a defect be known again after the text above it has grown.
func withoutLines(defect string) string { return lineNumber().ReplaceAllString(defect, ":") }
