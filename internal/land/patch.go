package land

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"

	"lead/internal/git"
	"lead/internal/text"
)

// Limits are the most bytes of hunks to keep. Past them a file is still listed, and its lines counted.
type Limits struct{ File, Generated, Total int }

// FilePatch is one file's part of a diff.
type FilePatch struct {
	// Path is from the project's root.
	Path string
	// Base and Commit are the two sides.
	Base, Commit string
	// Header is git's lines before the first hunk, and Hunks as many of the others as were kept.
	Header, Hunks  []string
	Added, Removed int
	// LeftOut counts the lines that were not kept.
	LeftOut int
	// Generated is a guess from the file's name or first lines. It only decides how the file is shown.
	Generated bool

	size int
}

// String returns the patch, and says if it is cut.
func (f FilePatch) String() string {
	patch := strings.Join(f.Header, "") + strings.Join(f.Hunks, "")
	if f.LeftOut > 0 {
		patch += fmt.Sprintf("[… %s left out …]\n", text.Count(f.LeftOut, "line"))
	}
	return patch
}

var (
	generatedName = text.Pattern(`(^|/)(go\.(work\.)?sum|npm-shrinkwrap\.json)$|[.-]lock(b|file|\.json|\.ya?ml)?$|\.min\.(js|css)$|\.(js|css)\.map$`)
	generatedMark = text.Pattern(`^[+ ]\W+(Code generated .* DO NOT EDIT|@generated\b)`)
)

// Files returns the diff file by file, each cut by itself.
func (r Range) Files(ctx context.Context, repo *git.Repo, limits Limits) (all []FilePatch, err error) {
	for _, part := range r.parts() {
		only := r
		if r.Parts != nil {
			only.Parts = []Range{part}
		}
		patch, sink := io.Pipe()
		go func() { sink.CloseWithError(only.Write(ctx, repo, sink, git.Patch)) }()
		files, err := splitPatch(patch, limits)
		_ = patch.Close() // It never fails.
		if err != nil {
			return nil, err
		}
		for _, f := range files {
			f.Path, f.Base, f.Commit = repo.ToRoot(f.Path), part.Base, part.Commit
			all, limits.Total = append(all, f), limits.Total-f.size
		}
	}
	return all, nil
}

// splitPatch holds no more than the limits in memory, however long the patch or a line of it.
func splitPatch(patch io.Reader, limits Limits) (files []FilePatch, err error) {
	const longestHeader = 64 << 10
	in := bufio.NewReaderSize(patch, max(limits.File, longestHeader))
	for {
		line, err := in.ReadSlice('\n')
		whole := err == nil
		if errors.Is(err, bufio.ErrBufferFull) {
			line = []byte{line[0]}
		}
		for errors.Is(err, bufio.ErrBufferFull) {
			_, err = in.ReadSlice('\n')
		}
		if errors.Is(err, io.EOF) {
			return files, nil // Git ends every line.
		} else if err != nil {
			return nil, err
		}
		// Every line of a hunk has a prefix, so no content can pass for a header.
		if bytes.HasPrefix(line, []byte("diff --git ")) {
			files = append(files, FilePatch{})
		}
		if len(files) > 0 {
			limits.Total -= files[len(files)-1].add(line, whole, limits)
		}
	}
}

// add takes in the next line, and returns how much of the total it uses.
func (f *FilePatch) add(line []byte, whole bool, limits Limits) (used int) {
	if len(f.Hunks) == 0 && f.LeftOut == 0 && line[0] != '@' {
		f.addHeader(string(line))
		return 0
	}
	switch line[0] {
	case '+':
		f.Added++
	case '-':
		f.Removed++
	}
	const markedWithin = 10
	if len(f.Hunks) < markedWithin && f.LeftOut == 0 && generatedMark().Match(line) {
		f.Generated = true
	}
	room := limits.File
	if f.Generated {
		room = limits.Generated
	}
	if f.LeftOut > 0 || !whole || len(line) > min(room-f.size, limits.Total) {
		f.LeftOut++
		return 0
	}
	f.Hunks, f.size = append(f.Hunks, string(line)), f.size+len(line)
	return len(line)
}

func (f *FilePatch) addHeader(line string) {
	f.Header = append(f.Header, line)
	line = strings.TrimSuffix(line, "\n")
	if names, ok := strings.CutPrefix(line, "diff --git "); ok {
		// The two names are equally long, unless a later line tells of a rename.
		f.Path = strings.TrimPrefix(unquoted(names[len(names)/2+1:]), "b/")
	} else if name, ok := strings.CutPrefix(line, "rename to "); ok {
		f.Path = unquoted(name)
	}
	f.Generated = generatedName().MatchString(f.Path)
}

// unquoted reads a name that git may have put in C's quotes, which are also Go's.
func unquoted(name string) string {
	if plain, err := strconv.Unquote(name); err == nil && name[0] == '"' {
		return plain
	}
	return name
}
