package workspace

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"lead/internal/problem"
	"lead/internal/text"
)

// step is one path that an Advance changes.
type step struct {
	delta
	staged, onDisk version
	// leave is set when the file on disk stays as it is.
	leave bool
	// cutShort is set when a killed landing wrote only the start of the file.
	cutShort bool
}

func (s step) indexBeforeWrite() version {
	if s.leave {
		return s.new
	}
	return s.old
}

// planAdvance refuses if the move would destroy anything of the user's. Unlike
// git it counts ignored files, and accepts a file that is already as it will be.
func (r *Repo) planAdvance(ctx context.Context, a Advance, resumed bool) ([]step, error) {
	steps, err := r.surveyPaths(ctx, a)
	if err != nil {
		return nil, err
	}
	moving := map[string]bool{}
	for _, s := range steps {
		moving[s.path] = true
	}
	spared := append(r.recordPaths(), r.allFromRoot(a.Spare)...)
	var obstacles []string
	for i := range steps {
		s := &steps[i]
		edited := s.onDisk != "" && s.onDisk != s.old && s.onDisk != s.new
		s.leave = s.onDisk == s.new || edited && spared.covers(s.path)
		s.cutShort = edited && !s.leave && resumed && r.isStartOf(ctx, a.To, s.path)
		switch {
		case s.staged != s.old && s.staged != s.new, edited && !s.leave && !s.cutShort:
			obstacles = append(obstacles, s.path)
		case s.onDisk == "" && s.new != "" && !s.new.is(Submodule):
			obstacles = append(obstacles, slices.DeleteFunc(r.displacedBy(s.path), func(name string) bool { return moving[name] })...)
		}
	}
	if len(obstacles) > 0 {
		slices.Sort(obstacles)
		return nil, obstacleProblem(r.allToRoot(slices.Compact(obstacles)))
	}
	return steps, nil
}

func obstacleProblem(names []string) error {
	return problem.Blocked("landing would overwrite your uncommitted changes to %s:\n%s", text.Count(len(names), "file"), text.List(names)).
		Fix("commit them, stash them or move them away, then run the same command again")
}

// surveyPaths finds the four versions of each path that differs between the two commits.
func (r *Repo) surveyPaths(ctx context.Context, a Advance) ([]step, error) {
	deltas, err := diffTrees(ctx, r.user(), a.From, a.To)
	if err != nil {
		return nil, err
	}
	var steps []step
	var present []string
	for _, d := range deltas {
		steps = append(steps, step{delta: d})
		if info, err := os.Lstat(filepath.Join(r.Top, d.path)); err == nil && !info.IsDir() && inTheWay(r.Top, d.path) == "" {
			present = append(present, d.path)
		}
	}

	g, discard, err := r.scratchIndex()
	if err != nil {
		return nil, err
	}
	defer discard()
	staged, err := indexVersions(ctx, g)
	if err != nil {
		return nil, err
	}
	if err := r.clearIndexFlags(ctx, g); err != nil {
		return nil, err
	}
	if err := g.inputList(present).do(ctx, "update-index", "--add", "--replace", "--info-only", "-z", "--stdin"); err != nil {
		return nil, err
	}
	hashed, err := indexVersions(ctx, g)
	onDisk := map[string]version{}
	for _, name := range present {
		onDisk[name] = hashed[name]
	}
	for i, s := range steps {
		steps[i].staged, steps[i].onDisk = staged[s.path], onDisk[s.path]
	}
	return steps, err
}

func indexVersions(ctx context.Context, g git) (map[string]version, error) {
	records, err := g.list(ctx, "ls-files", "-z", "--stage")
	if err != nil {
		return nil, err
	}
	versions := make(map[string]version, len(records))
	for _, record := range records {
		about, name, _ := strings.Cut(record, "\t")
		entry, merged := strings.CutSuffix(about, " 0")
		if !merged {
			return nil, problem.Blocked("%s has a conflict that is not resolved", name).Fix("git status")
		}
		versions[name] = version(entry)
	}
	return versions, nil
}

// inTheWay returns the file or link that stands where name needs a folder.
func inTheWay(top, name string) string {
	for i, c := range name {
		if c != '/' {
			continue
		}
		if info, err := os.Lstat(filepath.Join(top, name[:i])); err == nil && !info.IsDir() {
			return name[:i]
		}
	}
	return ""
}

// displacedBy lists what would have to go for a file to be written at name.
func (r *Repo) displacedBy(name string) []string {
	if file := inTheWay(r.Top, name); file != "" {
		return []string{file}
	}
	var files []string
	// Usually there is nothing at name, and so nothing to walk.
	_ = fs.WalkDir(os.DirFS(r.Top), name, func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			files = append(files, name)
		}
		return nil
	})
	return files
}

// isStartOf reports whether the user's file holds only the start of the one in commit.
func (r *Repo) isStartOf(ctx context.Context, commit, name string) bool {
	start, err := os.ReadFile(filepath.Join(r.Top, name))
	if err != nil {
		return false
	}
	whole, err := r.user().run(ctx, "cat-file", "--filters", commit+":"+name)
	return err == nil && strings.HasPrefix(whole, string(start))
}
