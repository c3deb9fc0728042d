package workspace

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"lead/internal/problem"
)

// The identity of evidence commits, and of others when the user has none.
const (
	ownName  = "lead"
	ownEmail = "lead@localhost"
)

type commitInfo struct {
	tree    string
	parents []string
	message string
}

// idSize is the length of an object's name in bytes.
func (r *Repo) idSize() int {
	if r.objectFormat == "sha256" {
		return 32
	}
	return 20
}

func (r *Repo) zeroID() string { return strings.Repeat("00", r.idSize()) }

// commitID returns a full hex id as it is, and resolves anything else.
func (r *Repo) commitID(ctx context.Context, revision string) (string, error) {
	if len(revision) == len(r.zeroID()) && strings.Trim(revision, "0123456789abcdef") == "" {
		return revision, nil
	}
	commit, ok, err := r.Resolve(ctx, revision)
	if err == nil && !ok {
		err = fmt.Errorf("no commit %q in %s", revision, r.Top)
	}
	return commit, err
}

func (r *Repo) commit(ctx context.Context, revision string) (commitInfo, error) {
	id, err := r.commitID(ctx, revision)
	if err != nil {
		return commitInfo{}, err
	}
	return r.commits.get(id, func() (commitInfo, error) {
		out, err := r.user().run(ctx, "cat-file", "commit", id)
		header, message, _ := strings.Cut(out, "\n\n")
		info := commitInfo{message: cleanMessage(message)}
		for line := range strings.SplitSeq(header, "\n") {
			switch key, value, _ := strings.Cut(line, " "); key {
			case "tree":
				info.tree = value
			case "parent":
				info.parents = append(info.parents, value)
			}
		}
		return info, err
	})
}

// TreeID returns the id of a commit's tree, which is equal for equal content.
func (r *Repo) TreeID(ctx context.Context, commit string) (string, error) {
	info, err := r.commit(ctx, commit)
	return info.tree, err
}

// Parents returns the parents of a commit.
func (r *Repo) Parents(ctx context.Context, commit string) ([]string, error) {
	info, err := r.commit(ctx, commit)
	return slices.Clone(info.parents), err
}

// cleanMessage drops NUL, which git refuses and an agent's summary may hold.
func cleanMessage(message string) string {
	return strings.TrimSpace(strings.ToValidUTF8(strings.ReplaceAll(message, "\x00", ""), "\uFFFD")) + "\n"
}

// commitIfChanged writes an unsigned commit, or returns its one parent if that has the same tree.
func (r *Repo) commitIfChanged(ctx context.Context, c commitInfo) (string, error) {
	if tree, err := r.TreeID(ctx, c.parents[0]); err != nil || tree == c.tree {
		return c.parents[0], err
	}
	return r.writeCommit(ctx, c, false)
}

// writeCommit commits as the user. One that is meant for a branch is signed if
// their config asks for that.
func (r *Repo) writeCommit(ctx context.Context, c commitInfo, forBranch bool) (string, error) {
	s, err := r.userSettings(ctx)
	if err != nil {
		return "", err
	}
	c.message = cleanMessage(c.message)
	g := s.identify(r.user()).set("i18n.commitEncoding=UTF-8").input([]byte(c.message))
	args := []string{"commit-tree", c.tree}
	for _, parent := range c.parents {
		args = append(args, "-p", parent)
	}
	sign := forBranch && s.sign
	if sign {
		args = append(args, "-S")
	}
	id, err := g.run(ctx, args...)
	if err != nil {
		if sign && ctx.Err() == nil {
			err = problem.Failure("commit.gpgsign is set and signing failed: %w", err).
				Fix("unlock the signing key, so that git commit signs without asking, then run the same command again")
		}
		return "", err
	}
	_, err = r.commits.get(id, func() (commitInfo, error) { return c, nil })
	return id, err
}
