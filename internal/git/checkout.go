package git

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"lead/internal/disk"
	"lead/internal/problem"
)

// Checkout is the user's working tree. Only Advance changes it.
type Checkout struct {
	repo *Repo
}

// Uncommitted lists what differs between the user's checkout and HEAD, apart
// from the record and what tools leave behind.
func (co *Checkout) Uncommitted(ctx context.Context) ([]string, error) {
	records, err := co.repo.User().List(ctx, "status", "--porcelain", "-z", "--no-renames", "--untracked-files=all")
	if err != nil {
		return nil, err
	}
	var tracked, untracked []string
	for _, record := range records {
		if status, name := record[:2], record[3:]; status == "??" {
			untracked = append(untracked, name)
		} else {
			tracked = append(tracked, name)
		}
	}
	if untracked, err = co.withoutToolOutput(ctx, untracked); err != nil {
		return nil, err
	}
	names := slices.DeleteFunc(append(tracked, untracked...), co.repo.RecordPaths().Covers)
	slices.Sort(names)
	return co.repo.AllToRoot(slices.Compact(names)), nil
}

// Worktrees returns the top folders of all the user's worktrees of the repository.
func (co *Checkout) Worktrees() []string {
	tops := []string{co.repo.Top}
	if filepath.Base(co.repo.CommonDir) == ".git" {
		tops = append(tops, filepath.Dir(co.repo.CommonDir))
	}
	linked, _ := os.ReadDir(filepath.Join(co.repo.CommonDir, "worktrees"))
	for _, entry := range linked {
		// This file holds the path of the worktree's .git, as gitrepository-layout(5) says.
		dir := filepath.Join(co.repo.CommonDir, "worktrees", entry.Name())
		data, _ := os.ReadFile(filepath.Join(dir, "gitdir"))
		dotGit := strings.TrimSuffix(string(data), "\n")
		if !filepath.IsAbs(dotGit) {
			dotGit = filepath.Join(dir, dotGit)
		}
		if len(data) > 0 && disk.Exists(dotGit) {
			tops = append(tops, disk.RealPath(filepath.Dir(dotGit)))
		}
	}
	slices.Sort(tops)
	return slices.Compact(tops)
}

// IgnoredIn returns the absolute paths of the ignored files that lie directly in
// the folder dir of the checkout at top.
func (co *Checkout) IgnoredIn(ctx context.Context, top, dir string) ([]string, error) {
	var names []string
	entries, _ := os.ReadDir(filepath.Join(top, dir))
	for _, entry := range entries {
		if !entry.IsDir() {
			names = append(names, "./"+filepath.Join(dir, entry.Name()))
		}
	}
	ignored, err := co.repo.User().At(top).InputList(names).List(ctx, "check-ignore", "-z", "--stdin")
	if AnsweredNo(err) {
		return nil, nil
	}
	for i, name := range ignored {
		ignored[i] = filepath.Join(top, name)
	}
	return ignored, err
}

// Snapshot returns a commit on HEAD with the user's files as they are
// on disk, or HEAD if that is the same. Changes to the record and to the paths
// in omit are left out. It touches nothing of the user's.
func (co *Checkout) Snapshot(ctx context.Context, omit ...string) (string, error) {
	head, err := co.repo.Refs.Head(ctx)
	if err != nil {
		return "", err
	}
	g, discard, err := co.scratchIndex()
	if err != nil {
		return "", err
	}
	defer discard()
	if err := co.clearIndexFlags(ctx, g); err != nil {
		return "", err
	}
	untracked, err := g.List(ctx, "ls-files", "-z", "--others", "--exclude-standard")
	if err != nil {
		return "", err
	}
	omitted := append(co.repo.RecordPaths(), co.repo.AllFromRoot(omit)...)
	// A name that ends in a slash is another repository.
	untracked = slices.DeleteFunc(untracked, func(name string) bool { return strings.HasSuffix(name, "/") || omitted.Covers(name) })
	if untracked, err = co.withoutToolOutput(ctx, untracked); err != nil {
		return "", err
	}
	if err := g.Do(ctx, "add", "--update"); err != nil {
		return "", err
	}
	if err := g.InputList(untracked).Do(ctx, "update-index", "--add", "--remove", "--replace", "-z", "--stdin"); err != nil {
		return "", err
	}
	if err := g.LiteralPaths().Do(ctx, append([]string{"reset", "--quiet", "--no-refresh", head, "--"}, omitted...)...); err != nil {
		return "", err
	}
	tree, err := g.Run(ctx, "write-tree")
	if err != nil {
		return "", err
	}
	return co.repo.Commits.writeIfChanged(ctx, commitInfo{tree: tree, parents: []string{head}, message: "Snapshot the working tree"})
}

// scratchIndex returns the user's git on a copy of their index.
func (co *Checkout) scratchIndex() (g Command, discard func(), err error) {
	dir, err := os.MkdirTemp("", "lead-index-")
	if err != nil {
		return Command{}, nil, problem.ExplainFullDisk(err)
	}
	discard = func() { _ = os.RemoveAll(dir) }
	scratch := filepath.Join(dir, "index")
	if err := copyWithTime(filepath.Join(co.repo.gitDir, "index"), scratch); err != nil && !errors.Is(err, fs.ErrNotExist) {
		discard()
		return Command{}, nil, problem.ExplainFullDisk(err)
	}
	return co.repo.User().Index(scratch).Set("core.splitIndex=false", "core.untrackedCache=false", "core.ignoreStat=false", "core.safecrlf=false"), discard, nil
}

// copyWithTime keeps the time by which git knows the entries that it cannot trust.
func copyWithTime(from, to string) error {
	info, err := os.Stat(from)
	if err != nil {
		return err
	}
	data, err := os.ReadFile(from)
	if err != nil {
		return err
	}
	return errors.Join(os.WriteFile(to, data, 0o600), os.Chtimes(to, info.ModTime(), info.ModTime()))
}

// clearIndexFlags makes git look at the files that it was told to pass over.
// Those that a sparse checkout lacks stay as they are committed.
func (co *Checkout) clearIndexFlags(ctx context.Context, g Command) error {
	records, err := g.List(ctx, "ls-files", "-z", "-v")
	if err != nil {
		return err
	}
	flagged := map[string][]string{}
	for _, record := range records {
		tag, name := rune(record[0]), record[2:]
		if unicode.IsLower(tag) {
			flagged["--no-assume-unchanged"] = append(flagged["--no-assume-unchanged"], name)
		}
		if unicode.ToUpper(tag) == 'S' && disk.Exists(filepath.Join(co.repo.Top, name)) {
			flagged["--no-skip-worktree"] = append(flagged["--no-skip-worktree"], name)
		}
	}
	for option, names := range flagged {
		if err := g.InputList(names).Do(ctx, "update-index", option, "-z", "--stdin"); err != nil {
			return err
		}
	}
	return nil
}

// IncludeFile lists, as a .gitignore would, the untracked files that every worktree needs.
const IncludeFile = ".worktreeinclude"

// Included returns the untracked files of the user's checkout that an IncludeFile names.
func (co *Checkout) Included(ctx context.Context) ([]string, error) {
	if !slices.ContainsFunc([]string{co.repo.Root, co.repo.Top}, func(dir string) bool {
		_, err := os.Stat(filepath.Join(dir, IncludeFile))
		return err == nil
	}) {
		return nil, nil
	}
	names, err := co.repo.User().List(ctx, "ls-files", "-z", "--others", "--ignored", "--exclude-per-directory="+IncludeFile)
	// A name that ends in a slash is a repository of its own.
	return co.repo.AllToRoot(slices.DeleteFunc(names, func(name string) bool { return strings.HasSuffix(name, "/") })), err
}
