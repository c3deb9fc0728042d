package run

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"lead/internal/text"
)

// citation is a file and its lines, as a peer names them.
type citation struct {
	file        string
	first, last int
}

var citationForm = text.Pattern(`^(.+?)(?::L?|#L)(\d+)(?:[-–]L?(\d+))?`)

// parseCitation reads "file:12", "file:12-20" or "file#L12". It returns zero for anything else.
func parseCitation(cite, worktree string) citation {
	parts := citationForm().FindStringSubmatch(strings.Trim(cite, "` "))
	if parts == nil {
		return citation{}
	}
	c := citation{file: path.Clean(strings.TrimPrefix(parts[1], worktree+"/"))}
	c.first, _ = strconv.Atoi(parts[2])
	c.last, _ = strconv.Atoi(parts[3])
	c.last = max(c.first, c.last)
	return c
}

// quote is a cited line that exists.
type quote struct{ at, line string }

// citedLines confirms a peer's citations against the commit that it read.
type citedLines struct {
	judge            *judge
	commit, worktree string
	files            map[string][]string
	// err is git's own failure, which is not the peer's fault.
	err error
}

// confirm returns the cited lines that exist, and an error if any does not.
// The SPEC only says what should be, so citing it shows nothing.
func (l *citedLines) confirm(ctx context.Context, cites []string) (quoted []quote, fault error) {
	const mostCites = 50
	s := l.judge.spec
	for _, cite := range cites[:min(len(cites), mostCites)] {
		c := parseCitation(cite, l.worktree)
		if slices.Contains(s.Files, c.file) || filepath.Join(s.Root, c.file) == s.ProgressPath {
			continue
		}
		lines := l.read(ctx, c.file)
		if c.first < 1 || c.last > len(lines) {
			fault = fmt.Errorf("cites %q, which is no line of the commit", text.Line(cite, 200))
			continue
		}
		quoted = append(quoted, quote{fmt.Sprintf("%s:%d", c.file, c.first), text.Line(lines[c.first-1], 200)})
	}
	return quoted, fault
}

func (l *citedLines) read(ctx context.Context, file string) []string {
	if lines, ok := l.files[file]; ok || !filepath.IsLocal(file) {
		return lines
	}
	data, err := l.judge.repo.ReadFile(ctx, l.commit, file)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		l.err = err
	}
	if l.files == nil {
		l.files = map[string][]string{}
	}
	l.files[file] = slices.Collect(strings.Lines(string(data)))
	return l.files[file]
}
