package check

import (
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// Programs returns the programs that the script finds on PATH, sorted.
func (s Script) Programs() []string {
	shapes, defined := shapesOf(s.Statements)
	var names []string
	for _, sh := range shapes {
		for _, c := range sh.calls {
			for _, name := range append(slices.Clone(c.wrappers), c.name) {
				if _, own := defined[name]; !own && isLiteral(name) && !strings.Contains(name, "/") && !oneOf(name, builtins) {
					names = append(names, name)
				}
				// These bring their own PATH.
				if oneOf(name, "npx bunx uv poetry pipenv bundle pnpm") {
					break
				}
			}
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

const builtins = ". : alias break builtin cd command continue disown echo eval exec exit false getopts hash jobs kill mapfile popd printf pushd pwd " +
	"read readarray return set shift shopt source test trap true type ulimit umask unset wait"

// Paths returns the paths inside the project that the script names literally,
// cleaned and sorted. A Go package pattern counts as its folder.
func (s Script) Paths() []string {
	shapes := s.shapes()
	var paths []string
	add := func(dir, word string) {
		word, _, _ = strings.Cut(strings.TrimSuffix(word, "/..."), "::")
		if !isLiteral(word) || path.IsAbs(word) || strings.ContainsAny(word, "|^=") {
			return
		}
		if word = path.Join(dir, word); word != "." && word != ".." && !strings.HasPrefix(word, "../") {
			paths = append(paths, word)
		}
	}
	dir := "."
	for _, sh := range shapes {
		outer := dir
		for _, c := range sh.calls {
			if c.is("cd") {
				if dir = path.Join(dir, c.verb()); !isLiteral(c.verb()) || path.IsAbs(c.verb()) {
					dir = ".."
				}
				continue
			}
			for _, word := range c.namedFiles() {
				add(dir, word)
			}
		}
		if _, isolated := sh.stmt.Cmd.(*syntax.Subshell); isolated {
			dir = outer
		}
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}

// namedFiles returns the words of c that are, or look like, the names of files.
func (c call) namedFiles() []string {
	files := slices.DeleteFunc(append(c.files(), requiredFiles(c)...), func(word string) bool {
		return c.role == speaker || !isPath(strings.TrimSuffix(word, "...")) && !c.is("grep egrep fgrep rg cat wc head tail ls diff cmp")
	})
	if strings.Contains(c.name, "/") {
		files = append(files, c.name)
	}
	return files
}

// isPath reports whether a word looks like the name of a file.
func isPath(word string) bool {
	ext := path.Ext(word)
	return !strings.ContainsAny(word, " \n") && !strings.Contains(word, "://") && !strings.Contains(word, "..") &&
		(strings.Contains(word, "/") || len(ext) > 1 && len(ext) <= 6 && isProgramName(ext[1:]))
}
