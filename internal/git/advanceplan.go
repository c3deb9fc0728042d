package git

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"lead/internal/disk"
	"lead/internal/problem"
	"lead/internal/text"
)

// step is one path that an Advance changes.
type step struct {
	Delta
	staged, onDisk Object
	// leave is set when the file on disk stays as it is.
	leave bool
	// cutShort is set when a killed landing wrote only the start of the file.
	cutShort bool
}

func (s step) indexBeforeWrite() Object {
	if s.leave {
		return s.New
	}
	return s.Old
}

// planAdvance refuses if the move would destroy anything of the user's. Unlike
// git it counts ignored files, and accepts a file that is already as it will be.
func (co *Checkout) planAdvance(ctx context.Context, a Advance, resumed bool) ([]step, error) {
	steps, err := co.surveyPaths(ctx, a)
	if err != nil {
		return nil, err
	}
	moving := map[string]bool{}
	for _, s := range steps {
		moving[s.Path] = true
	}
	spared := append(co.repo.RecordPaths(), co.repo.AllFromRoot(a.Spare)...)
	var obstacles []string
	for i := range steps {
		s := &steps[i]
		edited := s.onDisk != "" && s.onDisk != s.Old && s.onDisk != s.New
		s.leave = s.onDisk == s.New || edited && spared.Covers(s.Path)
		s.cutShort = edited && !s.leave && resumed && co.isStartOf(ctx, a.To, s.Path)
		switch {
		case s.staged != s.Old && s.staged != s.New, edited && !s.leave && !s.cutShort:
			obstacles = append(obstacles, s.Path)
		case s.onDisk == "" && s.New != "" && !s.New.Is(Submodule):
			obstacles = append(obstacles, slices.DeleteFunc(co.displacedBy(s.Path), func(name string) bool {
				return moving[name] || moving[disk.Spelling(co.repo.Top, name)]
			})...)
		}
	}
	if len(obstacles) > 0 {
		slices.Sort(obstacles)
		return nil, obstacleProblem(co.repo.AllToRoot(slices.Compact(obstacles)))
	}
	return steps, nil
}

func obstacleProblem(names []string) error {
	return problem.Blocked("landing would overwrite your uncommitted changes to %s:\n%s", text.Count(len(names), "file"), text.List(names)).
		Fix("commit them, stash them or move them away, then run the same command again")
}

// surveyPaths finds, for each path that differs between the two commits, what
// the index and the disk hold.
func (co *Checkout) surveyPaths(ctx context.Context, a Advance) ([]step, error) {
	deltas, err := diffTrees(ctx, co.repo.User(), a.From, a.To)
	if err != nil {
		return nil, err
	}
	var steps []step
	var present []string
	shadowed := co.otherSpellings(deltas)
	for _, d := range deltas {
		steps = append(steps, step{Delta: d})
		if shadowed[d.Path] {
			continue
		}
		if info, err := os.Lstat(filepath.Join(co.repo.Top, d.Path)); err == nil && !info.IsDir() && disk.FileInTheWay(co.repo.Top, d.Path) == "" {
			present = append(present, d.Path)
		}
	}

	g, discard, err := co.scratchIndex()
	if err != nil {
		return nil, err
	}
	defer discard()
	staged, err := indexObjects(ctx, g)
	if err != nil {
		return nil, err
	}
	if err := co.clearIndexFlags(ctx, g); err != nil {
		return nil, err
	}
	if err := g.InputList(present).Do(ctx, "update-index", "--add", "--replace", "--info-only", "-z", "--stdin"); err != nil {
		return nil, err
	}
	hashed, err := indexObjects(ctx, g)
	onDisk := map[string]Object{}
	for _, name := range present {
		onDisk[name] = hashed[name]
	}
	for i, s := range steps {
		steps[i].staged, steps[i].onDisk = staged[s.Path], onDisk[s.Path]
	}
	return steps, err
}

// otherSpellings handles renames that change only case. On a disk that ignores
// case both names find the one file, and this returns the name that is not the file's.
func (co *Checkout) otherSpellings(deltas []Delta) map[string]bool {
	removed, others := map[string]string{}, map[string]bool{}
	for _, d := range deltas {
		if d.New == "" {
			removed[strings.ToLower(d.Path)] = d.Path
		}
	}
	for _, d := range deltas {
		old, renamed := removed[strings.ToLower(d.Path)]
		if !renamed || d.New == "" {
			continue
		}
		switch spelled := disk.Spelling(co.repo.Top, d.Path); {
		case spelled != disk.Spelling(co.repo.Top, old):
		case spelled == d.Path:
			others[old] = true
		default:
			others[d.Path] = true
		}
	}
	return others
}

func indexObjects(ctx context.Context, g Command) (map[string]Object, error) {
	records, err := g.List(ctx, "ls-files", "-z", "--stage")
	if err != nil {
		return nil, err
	}
	versions := make(map[string]Object, len(records))
	for _, record := range records {
		about, name, _ := strings.Cut(record, "\t")
		entry, merged := strings.CutSuffix(about, " 0")
		if !merged {
			return nil, problem.Blocked("%s has a conflict that is not resolved", name).Fix("git status")
		}
		versions[name] = Object(entry)
	}
	return versions, nil
}

// displacedBy lists what would have to go for a file to be written at name.
func (co *Checkout) displacedBy(name string) []string {
	if file := disk.FileInTheWay(co.repo.Top, name); file != "" {
		return []string{file}
	}
	var files []string
	// Usually there is nothing at name, and so nothing to walk.
	_ = fs.WalkDir(os.DirFS(co.repo.Top), name, func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			files = append(files, name)
		}
		return nil
	})
	return files
}

// isStartOf reports whether the user's file holds only the start of the one in commit.
func (co *Checkout) isStartOf(ctx context.Context, commit, name string) bool {
	start, err := os.ReadFile(filepath.Join(co.repo.Top, name))
	if err != nil {
		return false
	}
	whole, err := co.repo.User().Run(ctx, "cat-file", "--filters", commit+":"+name)
	return err == nil && strings.HasPrefix(whole, string(start))
}
