package git

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"lead/internal/problem"
	"lead/internal/text"
)

// Remotes fetches and pushes with the user's own git and credentials.
type Remotes struct {
	repo *Repo
}

// Fetch brings the commits of a remote's refs into the repository, and returns
// those refs under the remote's names. It moves no ref here. A pattern is a
// full name, or a prefix that ends in a slash.
func (rm *Remotes) Fetch(ctx context.Context, remote string, patterns ...string) ([]Ref, error) {
	refs, err := rm.remoteRefs(ctx, remote, patterns)
	if err != nil || len(refs) == 0 {
		return nil, err
	}
	// Asked for by id, they are the commits that were listed even if a ref has
	// moved since, and git does not connect when it has them all.
	var ids []byte
	for _, ref := range refs {
		ids = append(ids, ref.Commit+"\n"...)
	}
	err = rm.repo.User().Input(ids).Do(ctx, "fetch", "--quiet", "--no-tags", "--no-prune", "--no-write-fetch-head",
		"--recurse-submodules=no", "--stdin", "--end-of-options", remote)
	if err != nil {
		return nil, remoteProblem(remote, err)
	}
	return refs, nil
}

func (rm *Remotes) remoteRefs(ctx context.Context, remote string, patterns []string) ([]Ref, error) {
	out, err := rm.repo.User().Run(ctx, "ls-remote", "--refs", "--end-of-options", remote)
	if err != nil {
		return nil, remoteProblem(remote, err)
	}
	return slices.DeleteFunc(parseRefs(out), func(ref Ref) bool {
		return !slices.ContainsFunc(patterns, func(pattern string) bool {
			return ref.Name == pattern || strings.HasSuffix(pattern, "/") && strings.HasPrefix(ref.Name, pattern)
		})
	}), nil
}

// Push makes all of the updates on a remote or none. Each Old is a lease: if
// the remote's ref holds something else, the error is ErrRefMoved.
func (rm *Remotes) Push(ctx context.Context, remote string, updates ...RefUpdate) error {
	return rm.push(ctx, rm.repo.User(), remote, updates)
}

// Publish is Push at the user's own request, so their pre-push hook has its say.
func (rm *Remotes) Publish(ctx context.Context, remote string, updates ...RefUpdate) error {
	return rm.push(ctx, rm.repo.userWithHooks(), remote, updates)
}

func (rm *Remotes) push(ctx context.Context, g Command, remote string, updates []RefUpdate) error {
	if len(updates) == 0 {
		return nil
	}
	if err := rm.pushLFS(ctx, remote, updates); err != nil {
		return remoteProblem(remote, err)
	}
	args := []string{"push", "--quiet", "--atomic", "--no-follow-tags", "--recurse-submodules=no"}
	var refspecs []string
	for _, u := range updates {
		refspec := u.New + ":" + u.Name
		if u.Old != Any {
			args = append(args, "--force-with-lease="+u.Name+":"+u.Old)
		} else if u.New != "" {
			refspec = "+" + refspec
		}
		refspecs = append(refspecs, refspec)
	}
	err := g.Do(ctx, slices.Concat(args, []string{"--end-of-options", remote}, refspecs)...)
	if err == nil {
		return nil
	}
	if held, listErr := rm.remoteRefs(ctx, remote, refNames(updates)); listErr == nil {
		if moved := firstMoved(updates, held); moved != nil {
			return fmt.Errorf("on %s, %w", remote, moved)
		}
	}
	return remoteProblem(remote, err)
}

func remoteProblem(remote string, err error) error {
	if _, fromGit := errors.AsType[*exitError](err); !fromGit {
		return err
	}
	return problem.Failure("remote %s: %w", remote, err).Fix("git ls-remote %s shows whether it can be reached without a prompt", text.ShellWord(remote))
}

// URL returns the address of a remote, or "" if there is none of that name.
func (rm *Remotes) URL(ctx context.Context, remote string) (string, error) {
	url, err := rm.repo.User().Run(ctx, "config", "--get", "remote."+remote+".url")
	if AnsweredNo(err) {
		return "", nil
	}
	return url, err
}

// FetchMissing has the user's git, which alone can reach their remote, fetch
// the files of commits that a partial clone lacks.
func (rm *Remotes) FetchMissing(ctx context.Context, commits ...string) error {
	s, err := rm.repo.userSettings(ctx)
	if err != nil || !s.partialClone {
		return err
	}
	empty, err := rm.repo.User().Run(ctx, "hash-object", "-t", "tree", "--stdin")
	for _, commit := range commits {
		if err == nil {
			// Counting lines needs every file, and git fetches them in one go.
			err = rm.repo.User().Do(ctx, "diff-tree", "-r", "--shortstat", "--no-textconv", empty, commit)
		}
	}
	return err
}
