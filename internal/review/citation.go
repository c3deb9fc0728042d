package review

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"lead/internal/git"
	"lead/internal/spec"
	"lead/internal/text"
	"lead/internal/verdict"
	"lead/internal/verify/judges"
)

// citation is a file and its lines, as a peer names them. A bare path has no lines.
type citation struct {
	file        string
	first, last int
}

var citationForm = text.Pattern(`^(.+?)(?::L?|#L)(\d+)(?:[-–]L?(\d+))?`)

// parseCitation reads "file:12", "file:12-20", "file#L12" or "file".
func parseCitation(cite, worktree string) citation {
	c := citation{file: strings.Trim(cite, "` ")}
	if parts := citationForm().FindStringSubmatch(c.file); parts != nil {
		c.file = parts[1]
		c.first, _ = strconv.Atoi(parts[2])
		c.last, _ = strconv.Atoi(parts[3])
		c.last = max(c.first, c.last)
	}
	c.file = path.Clean(strings.TrimPrefix(c.file, worktree+"/"))
	return c
}

// citations confirms what a peer cites against the commit that it read.
type citations struct {
	repo *git.Repo
	spec *spec.Spec
	// base is the commit against which a line counts as changed.
	base, commit, worktree string
	// existing are files of which every line counts as changed.
	existing judges.List
	files    map[string]citedFile
	// err is git's own failure, which is not the peer's fault.
	err error
}

type citedFile struct {
	lines []string
	// differs is set if the change touches the file, and changed has the lines that it touches.
	differs bool
	changed []int
}

// confirm returns the cited lines that exist, and an error if any does not.
// The SPEC only says what should be, so citing it shows nothing.
func (c *citations) confirm(ctx context.Context, cites []string) (found []verdict.Citation, fault error) {
	const mostCites = 50
	for _, cite := range cites[:min(len(cites), mostCites)] {
		at := parseCitation(cite, c.worktree)
		if slices.Contains(c.spec.Files, at.file) || filepath.Join(c.spec.Root, at.file) == c.spec.ProgressPath {
			continue
		}
		switch file := c.read(ctx, at.file); {
		case file.differs && len(file.changed) == 0:
			found = append(found, verdict.Citation{At: at.file, Line: "(deleted, moved or binary)", Changed: true})
		case at.first >= 1 && at.last <= len(file.lines):
			changed := c.existing.Has(at.file) || slices.ContainsFunc(file.changed, func(n int) bool { return at.first <= n && n <= at.last })
			found = append(found, verdict.Citation{At: fmt.Sprintf("%s:%d", at.file, at.first), Line: text.Line(file.lines[at.first-1], 200), Changed: changed})
		default:
			fault = fmt.Errorf("cites %q, which is no line of the commit", text.Line(cite, 200))
		}
	}
	return found, fault
}

func (c *citations) read(ctx context.Context, name string) citedFile {
	file, known := c.files[name]
	if known || !filepath.IsLocal(name) {
		return file
	}
	data, err := c.repo.Files.ReadHead(ctx, c.commit, name)
	if !errors.Is(err, fs.ErrNotExist) {
		c.err = errors.Join(c.err, err)
	}
	file.lines = slices.Collect(strings.Lines(string(data)))
	changes, err := c.repo.Diffs.Changes(ctx, c.base, c.commit)
	c.err = errors.Join(c.err, err)
	if i := slices.IndexFunc(changes, func(change git.Change) bool { return change.Path == name || change.OldPath == name }); i >= 0 {
		if file.differs = true; changes[i].Status == git.Added || changes[i].Status == git.Modified || changes[i].Path == name && changes[i].Blob != changes[i].OldBlob {
			patch, err := c.repo.Diffs.Diff(ctx, c.base, c.commit, name, cmp.Or(changes[i].OldPath, name))
			file.changed, c.err = changedLines(patch, len(file.lines)), errors.Join(c.err, err)
		}
	}
	c.files[name] = file
	return file
}

var hunkHead = text.Pattern(`^@@ -\S+ \+(\d+)`)

// changedLines returns the lines that a patch adds to a file of this length, and
// those on either side of where it only removes some.
func changedLines(patch string, length int) []int {
	var changed []int
	next, removed := 0, false // next is the number of the file's next line, and 0 before the first hunk
	endRemoval := func() {
		if removed {
			changed = append(changed, next-1, next)
		}
		removed = false
	}
	for line := range strings.Lines(patch) {
		if head := hunkHead().FindStringSubmatch(line); head != nil {
			endRemoval()
			next, _ = strconv.Atoi(head[1])
			continue
		}
		switch {
		case next == 0:
		case line[0] == '-':
			removed = true
		case line[0] == '+':
			changed, removed, next = append(changed, next), false, next+1
		case line[0] == ' ':
			endRemoval()
			next++
		}
	}
	endRemoval()
	return slices.DeleteFunc(changed, func(n int) bool { return n < 1 || n > length })
}
