package git

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"lead/internal/disk"
	"lead/internal/problem"
	"lead/internal/text"
)

// Refs reads and moves the refs of a repository.
type Refs struct {
	repo *Repo
}

// Ref is a full ref name and the commit that it points to.
type Ref struct{ Name, Commit string }

// CommitOf returns the commit of the named ref, or "" if it is not among refs.
func CommitOf(refs []Ref, name string) string {
	for _, ref := range refs {
		if ref.Name == name {
			return ref.Commit
		}
	}
	return ""
}

// BranchPrefix turns the short name of a branch into that of its ref.
const BranchPrefix = "refs/heads/"

// Head returns the commit that the user has checked out.
func (rs *Refs) Head(ctx context.Context) (string, error) {
	commit, ok, err := rs.Resolve(ctx, "HEAD")
	if err == nil && !ok {
		err = problem.Input("the repository %s has no commit to start from", rs.repo.Top).Fix("git add -A && git commit -m 'Start the project'")
	}
	return commit, err
}

// Branch returns the short name of the user's branch, or "" if HEAD is detached.
func (rs *Refs) Branch(ctx context.Context) (string, error) {
	name, err := rs.repo.User().Run(ctx, "symbolic-ref", "--quiet", "HEAD")
	if AnsweredNo(err) {
		return "", nil
	}
	return strings.TrimPrefix(name, BranchPrefix), err
}

// Resolve returns the commit that a ref or any other revision names, if it names one.
func (rs *Refs) Resolve(ctx context.Context, revision string) (commit string, ok bool, err error) {
	if err := rs.recoverRefs(ctx); err != nil {
		return "", false, err
	}
	commit, err = rs.repo.User().Run(ctx, "rev-parse", "--verify", "--quiet", "--end-of-options", revision+"^{commit}")
	if AnsweredNo(err) {
		return "", false, nil
	}
	return commit, err == nil, err
}

// List returns the refs at or below prefix, such as refs/lead/, by name.
func (rs *Refs) List(ctx context.Context, prefix string) ([]Ref, error) {
	if err := rs.recoverRefs(ctx); err != nil {
		return nil, err
	}
	return rs.list(ctx, prefix)
}

func (rs *Refs) list(ctx context.Context, patterns ...string) ([]Ref, error) {
	out, err := rs.repo.User().Run(ctx, append([]string{"for-each-ref", "--format=%(objectname) %(refname)", "--"}, patterns...)...)
	return parseRefs(out), err
}

func parseRefs(out string) []Ref {
	var refs []Ref
	for line := range strings.Lines(out) {
		if fields := strings.Fields(line); len(fields) == 2 {
			refs = append(refs, Ref{Name: fields[1], Commit: fields[0]})
		}
	}
	return refs
}

// Movable returns a problem if the user has the branch ref checked out. Moving
// it would leave their files and index behind, as if they had undone the work.
func (rs *Refs) Movable(ctx context.Context, ref string) error {
	if !strings.HasPrefix(ref, BranchPrefix) {
		return nil
	}
	if err := rs.notInOperation(ref); err != nil {
		return err
	}
	records, err := rs.repo.User().List(ctx, "worktree", "list", "--porcelain", "-z")
	var worktree string
	for _, record := range records {
		if dir, ok := strings.CutPrefix(record, "worktree "); ok {
			worktree = dir
		}
		if record == "branch "+ref && disk.Exists(worktree) {
			return problem.Blocked("the branch %s is checked out in %s, so the lead cannot move it", strings.TrimPrefix(ref, BranchPrefix), worktree).
				Fix("git -C %s switch --detach", text.ShellWord(worktree))
		}
	}
	return err
}

// notInOperation refuses a branch that a rebase or a bisection will come back to.
// HEAD is detached meanwhile, so git lists the branch with no worktree.
func (rs *Refs) notInOperation(ref string) error {
	branch, gitDirs := strings.TrimPrefix(ref, BranchPrefix), []string{rs.repo.CommonDir}
	linked, _ := os.ReadDir(filepath.Join(rs.repo.CommonDir, "worktrees"))
	for _, entry := range linked {
		gitDirs = append(gitDirs, filepath.Join(rs.repo.CommonDir, "worktrees", entry.Name()))
	}
	const rebase, endRebase = "rebased", "git rebase --continue (or --abort)"
	for _, operation := range []struct{ file, line, name, end string }{
		{"rebase-merge/head-name", ref, rebase, endRebase},
		{"rebase-merge/update-refs", ref, rebase, endRebase},
		{"rebase-apply/head-name", ref, rebase, endRebase},
		{"BISECT_START", branch, "bisected", "git bisect reset"},
	} {
		for _, dir := range gitDirs {
			if data, _ := os.ReadFile(filepath.Join(dir, operation.file)); slices.Contains(strings.Fields(string(data)), operation.line) {
				return problem.Blocked("the branch %s is being %s, so the lead cannot move it", branch, operation.name).
					Fix("in the worktree where you began that: %s, then git switch --detach", operation.end)
			}
		}
	}
	return nil
}

// CommitID returns a full hex id as it is, and resolves anything else.
func (rs *Refs) CommitID(ctx context.Context, revision string) (string, error) {
	if len(revision) == len(rs.repo.zeroID()) && strings.Trim(revision, "0123456789abcdef") == "" {
		return revision, nil
	}
	commit, ok, err := rs.Resolve(ctx, revision)
	if err == nil && !ok {
		err = fmt.Errorf("no commit %q in %s", revision, rs.repo.Top)
	}
	return commit, err
}

func (rs *Refs) commitIDs(ctx context.Context, a, b string) (string, string, error) {
	a, err := rs.CommitID(ctx, a)
	if err != nil {
		return "", "", err
	}
	b, err = rs.CommitID(ctx, b)
	return a, b, err
}
