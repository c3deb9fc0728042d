package git

import (
	"bytes"
	"context"
	"fmt"
	"strings"
	"time"
)

// File is one file of a tree that the lead writes itself. Its path is from the
// top of that tree.
type File struct {
	Path       string
	Data       []byte
	Executable bool
	// Remove deletes the file or folder at Path.
	Remove bool
}

// CommitFiles returns a commit that has the files of parent, which may be
// empty, with files laid over them. It moves no ref. The commits in
// alsoParents stay reachable from it, and add nothing to its files.
func (cs *Commits) CommitFiles(ctx context.Context, parent, message string, files []File, alsoParents ...string) (string, error) {
	var edits bytes.Buffer
	for _, also := range alsoParents {
		id, err := cs.repo.Refs.CommitID(ctx, also)
		if err != nil {
			return "", err
		}
		fmt.Fprintf(&edits, "merge %s\n", id)
	}
	for _, file := range files {
		if !validPath(file.Path) {
			return "", fmt.Errorf("%q cannot be a path in a commit", file.Path)
		}
		if file.Remove {
			fmt.Fprintf(&edits, "D %s\n", quotePath(file.Path))
			continue
		}
		mode := Regular
		if file.Executable {
			mode = Executable
		}
		fmt.Fprintf(&edits, "M %s inline %s\ndata %d\n%s\n", mode, quotePath(file.Path), len(file.Data), file.Data)
	}
	return cs.importCommit(ctx, parent, message, edits.Bytes())
}

// Graft returns a throw-away commit on commit in which the given files and
// folders are as they are in from, or absent if they are absent there.
func (cs *Commits) Graft(ctx context.Context, commit, from string, paths []string) (string, error) {
	if len(paths) == 0 {
		return commit, nil
	}
	wanted := map[string]bool{}
	var edits bytes.Buffer
	for _, name := range cs.repo.AllFromRoot(paths) {
		wanted[name] = true
		fmt.Fprintf(&edits, "D %s\n", quotePath(name))
	}
	entries, err := cs.repo.Files.listTree(ctx, from, "-t")
	if err != nil {
		return "", err
	}
	for _, e := range entries {
		if wanted[e.path] {
			fmt.Fprintf(&edits, "M %s %s %s\n", e.mode, e.id, quotePath(e.path))
		}
	}
	return cs.importCommit(ctx, commit, "Graft files for a check", edits.Bytes())
}

// importCommit applies edits, in the language of git-fast-import(1), in one
// process and with no index.
func (cs *Commits) importCommit(ctx context.Context, parent, message string, edits []byte) (string, error) {
	g, err := cs.repo.Isolated(ctx)
	if err != nil {
		return "", err
	}
	message = cleanMessage(message)
	script := fmt.Appendf(nil, "commit refs/import\nmark :1\ncommitter %s <%s> %d +0000\ndata %d\n%s",
		ownName, ownEmail, time.Now().Unix(), len(message), message)
	if parent != "" {
		if parent, err = cs.repo.Refs.CommitID(ctx, parent); err != nil {
			return "", err
		}
		script = fmt.Appendf(script, "from %s\n", parent)
	}
	// The reset keeps the ref from being written.
	script = append(append(script, edits...), "\nget-mark :1\nreset refs/import\n\ndone\n"...)
	return g.Input(script).Run(ctx, "fast-import", "--quiet", "--done")
}

func quotePath(name string) string {
	return `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`).Replace(name) + `"`
}
