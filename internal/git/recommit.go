package git

import "context"

// Recommit returns a commit for the user's branch that has the files of from, on
// parent. It is parent itself if that has the same files.
func (cs *Commits) Recommit(ctx context.Context, from, parent, message string) (string, error) {
	tree, err := cs.TreeID(ctx, from)
	if err != nil {
		return "", err
	}
	if before, err := cs.TreeID(ctx, parent); err != nil || before == tree {
		return parent, err
	}
	return cs.write(ctx, commitInfo{tree: tree, parents: []string{parent}, message: message}, true)
}
