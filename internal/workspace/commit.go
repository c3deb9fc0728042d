package workspace

import (
	"bytes"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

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

// identify gives git the lead's identity where the user has none. The
// environment, if it names one, outranks this.
func (s settings) identify(g git) git {
	if !s.hasName {
		g = g.set("user.name=" + ownName)
	}
	if !s.hasEmail {
		g = g.set("user.email=" + ownEmail)
	}
	return g
}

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
func (r *Repo) CommitFiles(ctx context.Context, parent, message string, files []File, alsoParents ...string) (string, error) {
	var edits bytes.Buffer
	for _, also := range alsoParents {
		id, err := r.commitID(ctx, also)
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
	return r.importCommit(ctx, parent, message, edits.Bytes())
}

// Graft returns a throw-away commit on commit in which the given files and
// folders are as they are in from, or absent if they are absent there.
func (r *Repo) Graft(ctx context.Context, commit, from string, paths []string) (string, error) {
	if len(paths) == 0 {
		return commit, nil
	}
	wanted := map[string]bool{}
	var edits bytes.Buffer
	for _, name := range r.allFromRoot(paths) {
		wanted[name] = true
		fmt.Fprintf(&edits, "D %s\n", quotePath(name))
	}
	entries, err := r.listTree(ctx, from, "-t")
	if err != nil {
		return "", err
	}
	for _, e := range entries {
		if wanted[e.path] {
			fmt.Fprintf(&edits, "M %s %s %s\n", e.mode, e.id, quotePath(e.path))
		}
	}
	return r.importCommit(ctx, commit, "Graft files for a check", edits.Bytes())
}

// importCommit applies edits, in the language of git-fast-import(1), in one
// process and with no index.
func (r *Repo) importCommit(ctx context.Context, parent, message string, edits []byte) (string, error) {
	g, err := r.sealedGit(ctx)
	if err != nil {
		return "", err
	}
	message = cleanMessage(message)
	script := fmt.Appendf(nil, "commit refs/import\nmark :1\ncommitter %s <%s> %d +0000\ndata %d\n%s",
		ownName, ownEmail, time.Now().Unix(), len(message), message)
	if parent != "" {
		if parent, err = r.commitID(ctx, parent); err != nil {
			return "", err
		}
		script = fmt.Appendf(script, "from %s\n", parent)
	}
	// The reset keeps the ref from being written.
	script = append(append(script, edits...), "\nget-mark :1\nreset refs/import\n\ndone\n"...)
	return g.input(script).run(ctx, "fast-import", "--quiet", "--done")
}

func validPath(name string) bool {
	return !strings.Contains(name, "\x00") && !slices.ContainsFunc(strings.Split(name, "/"), func(part string) bool {
		return part == "" || part == "." || part == ".." || strings.EqualFold(part, ".git")
	})
}

func quotePath(name string) string {
	return `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`).Replace(name) + `"`
}
