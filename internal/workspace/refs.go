package workspace

import (
	"context"
	"strings"

	"lead/internal/problem"
	"lead/internal/text"
)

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
func (r *Repo) Head(ctx context.Context) (string, error) {
	commit, ok, err := r.Resolve(ctx, "HEAD")
	if err == nil && !ok {
		err = problem.Input("the repository %s has no commit to start from", r.Top).Fix("git add -A && git commit -m 'Start the project'")
	}
	return commit, err
}

// Branch returns the short name of the user's branch, or "" if HEAD is detached.
func (r *Repo) Branch(ctx context.Context) (string, error) {
	name, err := r.user().run(ctx, "symbolic-ref", "--quiet", "HEAD")
	if answeredNo(err) {
		return "", nil
	}
	return strings.TrimPrefix(name, BranchPrefix), err
}

// Resolve returns the commit that a ref or any other revision names, if it names one.
func (r *Repo) Resolve(ctx context.Context, revision string) (commit string, ok bool, err error) {
	if err := r.recoverRefs(ctx); err != nil {
		return "", false, err
	}
	commit, err = r.user().run(ctx, "rev-parse", "--verify", "--quiet", "--end-of-options", revision+"^{commit}")
	if answeredNo(err) {
		return "", false, nil
	}
	return commit, err == nil, err
}

// Refs returns the refs at or below prefix, such as refs/lead/, by name.
func (r *Repo) Refs(ctx context.Context, prefix string) ([]Ref, error) {
	if err := r.recoverRefs(ctx); err != nil {
		return nil, err
	}
	return r.listRefs(ctx, prefix)
}

func (r *Repo) listRefs(ctx context.Context, patterns ...string) ([]Ref, error) {
	out, err := r.user().run(ctx, append([]string{"for-each-ref", "--format=%(objectname) %(refname)", "--"}, patterns...)...)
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
func (r *Repo) Movable(ctx context.Context, ref string) error {
	if !strings.HasPrefix(ref, BranchPrefix) {
		return nil
	}
	records, err := r.user().list(ctx, "worktree", "list", "--porcelain", "-z")
	var worktree string
	for _, record := range records {
		if dir, ok := strings.CutPrefix(record, "worktree "); ok {
			worktree = dir
		}
		if record == "branch "+ref && exists(worktree) {
			return problem.Blocked("the branch %s is checked out in %s, so the lead cannot move it", strings.TrimPrefix(ref, BranchPrefix), worktree).
				Fix("git -C %s switch --detach", text.ShellWord(worktree))
		}
	}
	return err
}
