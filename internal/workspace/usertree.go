package workspace

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"lead/internal/problem"
)

// Uncommitted lists what differs between the user's checkout and HEAD, apart
// from the record and what tools drop.
func (r *Repo) Uncommitted(ctx context.Context) ([]string, error) {
	records, err := r.user().list(ctx, "status", "--porcelain", "-z", "--no-renames", "--untracked-files=all")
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
	if untracked, err = r.withoutDroppings(ctx, untracked); err != nil {
		return nil, err
	}
	names := slices.DeleteFunc(append(tracked, untracked...), r.recordPaths().covers)
	slices.Sort(names)
	return r.allToRoot(slices.Compact(names)), nil
}

// Checkouts returns the top folders of all the user's worktrees of the repository.
func (r *Repo) Checkouts() []string {
	tops := []string{r.Top}
	if filepath.Base(r.CommonDir) == ".git" {
		tops = append(tops, filepath.Dir(r.CommonDir))
	}
	linked, _ := os.ReadDir(filepath.Join(r.CommonDir, "worktrees"))
	for _, entry := range linked {
		// This file holds the path of the worktree's .git, as gitrepository-layout(5) says.
		dir := filepath.Join(r.CommonDir, "worktrees", entry.Name())
		data, _ := os.ReadFile(filepath.Join(dir, "gitdir"))
		dotGit := strings.TrimSuffix(string(data), "\n")
		if !filepath.IsAbs(dotGit) {
			dotGit = filepath.Join(dir, dotGit)
		}
		if len(data) > 0 && exists(dotGit) {
			tops = append(tops, realPath(filepath.Dir(dotGit)))
		}
	}
	slices.Sort(tops)
	return slices.Compact(tops)
}

// IgnoredIn returns the absolute paths of the ignored files that lie directly in
// the folder dir of the checkout at top.
func (r *Repo) IgnoredIn(ctx context.Context, top, dir string) ([]string, error) {
	var names []string
	entries, _ := os.ReadDir(filepath.Join(top, dir))
	for _, entry := range entries {
		if !entry.IsDir() {
			names = append(names, "./"+filepath.Join(dir, entry.Name()))
		}
	}
	ignored, err := r.user().at(top).inputList(names).list(ctx, "check-ignore", "-z", "--stdin")
	if answeredNo(err) {
		return nil, nil
	}
	for i, name := range ignored {
		ignored[i] = filepath.Join(top, name)
	}
	return ignored, err
}

// SnapshotCheckout returns a commit on HEAD with the user's files as they are
// on disk, or HEAD if that is the same. Changes to the record and to the paths
// in omit are left out. It touches nothing of the user's.
func (r *Repo) SnapshotCheckout(ctx context.Context, omit ...string) (string, error) {
	head, err := r.Head(ctx)
	if err != nil {
		return "", err
	}
	g, discard, err := r.scratchIndex()
	if err != nil {
		return "", err
	}
	defer discard()
	if err := r.clearIndexFlags(ctx, g); err != nil {
		return "", err
	}
	untracked, err := g.list(ctx, "ls-files", "-z", "--others", "--exclude-standard")
	if err != nil {
		return "", err
	}
	omitted := append(r.recordPaths(), r.allFromRoot(omit)...)
	// A name that ends in a slash is another repository.
	untracked = slices.DeleteFunc(untracked, func(name string) bool { return strings.HasSuffix(name, "/") || omitted.covers(name) })
	if untracked, err = r.withoutDroppings(ctx, untracked); err != nil {
		return "", err
	}
	if err := g.do(ctx, "add", "--update"); err != nil {
		return "", err
	}
	if err := g.inputList(untracked).do(ctx, "update-index", "--add", "--remove", "--replace", "-z", "--stdin"); err != nil {
		return "", err
	}
	if err := g.literalPaths().do(ctx, append([]string{"reset", "--quiet", "--no-refresh", head, "--"}, omitted...)...); err != nil {
		return "", err
	}
	tree, err := g.run(ctx, "write-tree")
	if err != nil {
		return "", err
	}
	return r.commitIfChanged(ctx, commitInfo{tree: tree, parents: []string{head}, message: "Snapshot the working tree"})
}

// scratchIndex returns the user's git on a copy of their index.
func (r *Repo) scratchIndex() (g git, discard func(), err error) {
	dir, err := os.MkdirTemp("", "lead-index-")
	if err != nil {
		return git{}, nil, problem.ExplainFullDisk(err)
	}
	discard = func() { _ = os.RemoveAll(dir) }
	scratch := filepath.Join(dir, "index")
	if err := copyWithTime(filepath.Join(r.gitDir, "index"), scratch); err != nil && !errors.Is(err, fs.ErrNotExist) {
		discard()
		return git{}, nil, problem.ExplainFullDisk(err)
	}
	return r.user().index(scratch).set("core.splitIndex=false", "core.untrackedCache=false", "core.ignoreStat=false", "core.safecrlf=false"), discard, nil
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
func (r *Repo) clearIndexFlags(ctx context.Context, g git) error {
	records, err := g.list(ctx, "ls-files", "-z", "-v")
	if err != nil {
		return err
	}
	flagged := map[string][]string{}
	for _, record := range records {
		tag, name := rune(record[0]), record[2:]
		if unicode.IsLower(tag) {
			flagged["--no-assume-unchanged"] = append(flagged["--no-assume-unchanged"], name)
		}
		if unicode.ToUpper(tag) == 'S' && exists(filepath.Join(r.Top, name)) {
			flagged["--no-skip-worktree"] = append(flagged["--no-skip-worktree"], name)
		}
	}
	for option, names := range flagged {
		if err := g.inputList(names).do(ctx, "update-index", option, "-z", "--stdin"); err != nil {
			return err
		}
	}
	return nil
}
