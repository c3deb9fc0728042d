package web

import (
	"context"
	"fmt"
	"net/http"
	"strings"

	"lead/internal/land"
	"lead/internal/project"
	"lead/internal/text"
)

// shownHeader is sent with every update of an open page. It names the diff that the page has.
const shownHeader = "Lead-Shown"

// diffView is a change as a reviewer reads it.
type diffView struct {
	// Version names the content. Known is set, and the rest left out, if the page has that already.
	Version string
	Known   bool

	Files                      []fileView
	Count, Added, Removed, Cut int
	// Live is false in a report, which has no comments and no pages for single files.
	Live bool
	// Single marks the view of one file.
	Single bool
}

type fileView struct {
	land.FilePatch
	Name   string
	Facts  []string
	Lines  []diffLine
	Folded bool
}

// diffLine has no number on the side that lacks it.
type diffLine struct {
	Class, Sign string
	Old, New    int
	Passages    []passage
}

// diffRequest is what a page asks of a diff. The zero value is a report's.
type diffRequest struct {
	live        bool
	file, known string
}

func diffAskedBy(r *http.Request) diffRequest {
	return diffRequest{live: true, file: r.URL.Query().Get("file"), known: r.Header.Get(shownHeader)}
}

func newDiffView(ctx context.Context, p *project.Project, work land.Range, asked diffRequest) (*diffView, error) {
	v := &diffView{Version: work.Base + ".." + work.Commit, Live: asked.live, Single: asked.file != ""}
	if v.Known = v.Version == asked.known; v.Known {
		return v, nil
	}
	limits, fileLines, allLines := land.Limits{File: 256 << 10, Generated: 8 << 10, Total: 2 << 20}, 4000, 30_000
	if v.Single {
		work, fileLines = work.Only(asked.file), allLines
		limits.File, limits.Generated = limits.Total, limits.Total
	}
	patches, err := redactedFiles(ctx, p, work, limits)
	paths := map[string]bool{}
	for _, f := range patches {
		kept := min(len(f.Hunks), fileLines, allLines)
		f.Hunks, f.LeftOut, allLines = f.Hunks[:kept], f.LeftOut+len(f.Hunks)-kept, allLines-kept
		v.Files = append(v.Files, newFileView(f, v.Single))
		v.Added, v.Removed, v.Cut, paths[f.Path] = v.Added+f.Added, v.Removed+f.Removed, v.Cut+min(f.LeftOut, 1), true
	}
	v.Count = len(paths)
	return v, err
}

// redactedFiles leaves out the secrets that the work adds, as a rejected attempt may.
func redactedFiles(ctx context.Context, p *project.Project, work land.Range, limits land.Limits) ([]land.FilePatch, error) {
	files, err := work.Files(ctx, p.Repo, limits)
	if err != nil {
		return nil, err
	}
	redactors := map[string]*strings.Replacer{}
	for _, f := range files {
		sides := f.Base + f.Commit
		if redactors[sides] == nil {
			if redactors[sides], err = p.DiffRedactor(ctx, f.Base, f.Commit); err != nil {
				return nil, err
			}
		}
		for i, line := range f.Hunks {
			f.Hunks[i] = line[:1] + redactors[sides].Replace(line[1:])
		}
	}
	return files, nil
}

func newFileView(p land.FilePatch, alone bool) fileView {
	const longestOpen = 1000
	f := fileView{FilePatch: p, Name: text.ShowControls(p.Path), Folded: !alone && (p.Generated || p.Added+p.Removed > longestOpen)}
	for _, line := range p.Header {
		if word, _, _ := strings.Cut(line, " "); !text.OneOf(word, "diff index --- +++") {
			f.Facts = append(f.Facts, strings.TrimSuffix(shownLine(line), " mode 100644"))
		}
	}
	language := syntaxOf(p.Path)
	if p.Generated {
		language = nil
	}
	for start, end := 0, 1; start < len(p.Hunks); start, end = end, end+1 {
		for end < len(p.Hunks) && p.Hunks[end][0] != '@' {
			end++
		}
		f.Lines = append(f.Lines, hunkLines(p.Hunks[start:end], language)...)
	}
	return f
}

// hunkLines highlights the old and the new side apart, since only each by itself is code.
func hunkLines(hunk []string, language *syntax) []diffLine {
	var oldSide, newSide []string
	for _, line := range hunk[1:] {
		code := shownLine(line[1:])
		if line[0] == ' ' || line[0] == '-' {
			oldSide = append(oldSide, code)
		}
		if line[0] == ' ' || line[0] == '+' {
			newSide = append(newSide, code)
		}
	}
	var oldAt, newAt int
	_, added, _ := strings.Cut(hunk[0], "+")
	_, _ = fmt.Sscanf(hunk[0], "@@ -%d", &oldAt)
	_, _ = fmt.Sscanf(added, "%d", &newAt)
	before, after := language.highlight(oldSide), language.highlight(newSide)
	var lines []diffLine
	for _, raw := range hunk {
		line := diffLine{Sign: raw[:1]}
		if raw[0] == ' ' || raw[0] == '-' {
			line.Old, line.Passages, oldAt, before = oldAt, before[0], oldAt+1, before[1:]
		}
		if raw[0] == ' ' || raw[0] == '+' {
			line.New, line.Passages, newAt, after = newAt, after[0], newAt+1, after[1:]
		}
		if line.Class = lineClass(raw); line.Class == "hunk" {
			line.Passages = []passage{{Text: shownLine(raw[1:])}}
		}
		lines = append(lines, line)
	}
	return lines
}

func lineClass(line string) string {
	switch line[0] {
	case '+':
		return "added"
	case '-':
		return "removed"
	case ' ':
		return ""
	default:
		return "hunk"
	}
}

func shownLine(line string) string {
	return text.ShowControls(strings.TrimSuffix(strings.TrimSuffix(line, "\n"), "\r"))
}

// colourPatch is for a patch in an evidence file, which is shown as it is written.
func colourPatch(patch string) (passages []passage) {
	for line := range strings.Lines(patch) {
		passages = append(passages, passage{lineClass(line), shownLine(line) + "\n"})
	}
	return passages
}
