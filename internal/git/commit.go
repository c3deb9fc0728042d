package git

import (
	"context"
	"slices"
	"strings"

	"lead/internal/problem"
)

// Commits reads and writes commit objects. It moves no ref.
type Commits struct {
	repo  *Repo
	known memo[string, commitInfo]
}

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

func (cs *Commits) read(ctx context.Context, revision string) (commitInfo, error) {
	id, err := cs.repo.Refs.CommitID(ctx, revision)
	if err != nil {
		return commitInfo{}, err
	}
	return cs.known.get(id, func() (commitInfo, error) {
		out, err := cs.repo.User().Run(ctx, "cat-file", "commit", id)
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
func (cs *Commits) TreeID(ctx context.Context, commit string) (string, error) {
	info, err := cs.read(ctx, commit)
	return info.tree, err
}

// Parents returns the parents of a commit.
func (cs *Commits) Parents(ctx context.Context, commit string) ([]string, error) {
	info, err := cs.read(ctx, commit)
	return slices.Clone(info.parents), err
}

// cleanMessage drops NUL, which git refuses and an agent's summary may hold.
func cleanMessage(message string) string {
	return strings.TrimSpace(strings.ToValidUTF8(strings.ReplaceAll(message, "\x00", ""), "\uFFFD")) + "\n"
}

// writeIfChanged writes an unsigned commit, or returns its one parent if that has the same tree.
func (cs *Commits) writeIfChanged(ctx context.Context, c commitInfo) (string, error) {
	if tree, err := cs.TreeID(ctx, c.parents[0]); err != nil || tree == c.tree {
		return c.parents[0], err
	}
	return cs.write(ctx, c, false)
}

// write commits as the user. One that is meant for a branch is signed if
// their config asks for that.
func (cs *Commits) write(ctx context.Context, c commitInfo, forBranch bool) (string, error) {
	s, err := cs.repo.userSettings(ctx)
	if err != nil {
		return "", err
	}
	c.message = cleanMessage(c.message)
	g := s.identify(cs.repo.User()).Set("i18n.commitEncoding=UTF-8").Input([]byte(c.message))
	args := []string{"commit-tree", c.tree}
	for _, parent := range c.parents {
		args = append(args, "-p", parent)
	}
	sign := forBranch && s.sign
	if sign {
		args = append(args, "-S")
	}
	id, err := g.Run(ctx, args...)
	if err != nil {
		if sign && ctx.Err() == nil {
			err = problem.Failure("commit.gpgsign is set and signing failed: %w", err).
				Fix("unlock the signing key, so that git commit signs without asking, then run the same command again")
		}
		return "", err
	}
	_, err = cs.known.get(id, func() (commitInfo, error) { return c, nil })
	return id, err
}

// CommitTree returns an unsigned commit of a tree on parent, or parent if that has the same tree.
func (cs *Commits) CommitTree(ctx context.Context, tree, parent, message string) (string, error) {
	return cs.writeIfChanged(ctx, commitInfo{tree: tree, parents: []string{parent}, message: message})
}
