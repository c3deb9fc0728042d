package main

import (
	"context"
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// commit is a commit with one parent, and the files that it changed.
type commit struct {
	id, parent, message string
	changes             []change
}

// change is one file of a commit. A renamed file is a deletion and an addition.
type change struct {
	path string
	// status is git's letter: A, D, M or T.
	status string
}

func (c commit) subject() string {
	subject, _, _ := strings.Cut(c.message, "\n")
	return strings.TrimSpace(subject)
}

// paths returns the changed files that keep accepts, with the modified ones first.
func (c commit) paths(keep func(path string) bool) []string {
	var modified, others []string
	for _, ch := range c.changes {
		switch {
		case !keep(ch.path):
		case ch.status == "M":
			modified = append(modified, ch.path)
		default:
			others = append(others, ch.path)
		}
	}
	return append(modified, others...)
}

func anyFile(string) bool { return true }

// isTest goes by the usual names. It shares no code with the lead's own
// classification, so that a fault there cannot bias the measurement.
func isTest(file string) bool {
	const (
		inFolder = "**/{test,tests,__tests__,spec,testdata,fixtures,__snapshots__}/**/*"
		byName   = "**/{test.*,tests.*,test_*,conftest.py,*_test.*,*_spec.*,*.test.*,*.spec.*,*Test.*,*Tests.*}"
	)
	return doublestar.MatchUnvalidated(inFolder, file) || doublestar.MatchUnvalidated(byName, file) && commentMarker(file) != ""
}

func isSource(file string) bool { return commentMarker(file) != "" && !isTest(file) }

// commentMarker returns what starts a line comment in a file, or "" if the file is not code.
func commentMarker(file string) string {
	switch strings.TrimPrefix(path.Ext(file), ".") {
	case "go", "rs", "java", "kt", "scala", "swift", "cs", "c", "h", "cc", "cpp", "hpp", "dart", "php", "zig",
		"js", "jsx", "mjs", "cjs", "ts", "tsx", "mts", "cts":
		return "//"
	case "py", "rb", "sh", "bash", "pl", "ex", "exs", "jl":
		return "#"
	case "lua", "hs":
		return "--"
	}
	return ""
}

// lastCommits returns up to count commits that change both source and tests, from the newest back.
func (p *project) lastCommits(ctx context.Context, from string, count int) ([]commit, error) {
	history, err := p.git(ctx, "rev-list", "--parents", "--min-parents=1", "--max-parents=1", from)
	if err != nil {
		return nil, err
	}
	var commits []commit
	for line := range strings.Lines(history) {
		var c commit
		c.id, c.parent, _ = strings.Cut(strings.TrimSpace(line), " ")
		listing, err := p.git(ctx, "diff-tree", "-r", "-z", "--name-status", c.parent, c.id)
		if err != nil {
			return nil, err
		}
		for fields := range slices.Chunk(strings.Split(listing, "\x00"), 2) {
			if len(fields) == 2 {
				c.changes = append(c.changes, change{status: fields[0], path: fields[1]})
			}
		}
		if len(c.paths(isSource)) == 0 || len(c.paths(isTest)) == 0 {
			continue
		}
		if c.message, err = p.git(ctx, "log", "-1", "--no-show-signature", "--format=%B", c.id); err != nil {
			return nil, err
		}
		if commits = append(commits, c); len(commits) == count {
			break
		}
	}
	return commits, nil
}

// patch returns a commit's changes to some files, in the form that git apply reads.
func (p *project) patch(ctx context.Context, c commit, paths []string) (string, error) {
	return p.git(ctx, append([]string{"diff-tree", "-p", "--binary", c.parent, c.id, "--"}, paths...)...)
}

// citation returns a place that the commit changed, as a peer cites it. It prefers
// an added line, then a deleted or binary file, then the line before a removal.
func (p *project) citation(ctx context.Context, c commit) (string, error) {
	var wholeFiles, removals []string
	for _, file := range append(c.paths(isSource), c.paths(isTest)...) {
		diff, err := p.git(ctx, "diff-tree", "-p", "-U0", c.parent, c.id, "--", file)
		if err != nil {
			return "", err
		}
		next := 0 // the number of the next added line
		for line := range strings.Lines(diff) {
			switch {
			case strings.HasPrefix(line, "deleted file "), strings.HasPrefix(line, "Binary files "):
				wholeFiles = append(wholeFiles, file)
			case strings.HasPrefix(line, "@@ "):
				start, _, _ := strings.Cut(strings.Fields(line)[2], ",")
				if next, err = strconv.Atoi(start); err != nil {
					return "", fmt.Errorf("reading the diff of %s: %w", file, err)
				}
				removals = append(removals, fmt.Sprintf("%s:%d", file, max(next, 1)))
			case next > 0 && strings.HasPrefix(line, "+"):
				if strings.TrimSpace(line[1:]) != "" {
					return fmt.Sprintf("%s:%d", file, next), nil
				}
				next++
			}
		}
	}
	return slices.Concat(wholeFiles, removals, c.paths(isSource))[0], nil
}

func (p *project) git(ctx context.Context, args ...string) (string, error) {
	t, err := p.run(ctx, "git", append([]string{"--literal-pathspecs", "-c", "core.hooksPath=/dev/null"}, args...)...)
	return string(t.stdout), err
}
