package check

import (
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"lead/internal/check/shell"
	"lead/internal/text"
)

// Programs returns the programs that the script finds on PATH, sorted.
func (s Script) Programs() []string {
	shapes, defined := s.parse()
	var names []string
	for _, sh := range shapes {
		for _, c := range sh.Calls {
			for _, name := range append(slices.Clone(c.Wrappers), c.Name) {
				if _, own := defined[name]; !own && shell.IsLiteral(name) && !strings.Contains(name, "/") && !text.OneOf(name, builtins) {
					names = append(names, name)
				}
				// These bring their own PATH.
				if text.OneOf(name, "npx bunx uv poetry pipenv bundle pnpm") {
					break
				}
			}
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

const builtins = ". : alias break bg builtin caller cd command compgen continue dirs disown echo eval exec exit false fg getopts hash jobs kill mapfile popd printf pushd pwd " +
	"read readarray return set shift shopt source test trap true type ulimit umask unset wait"

// Paths returns the paths inside the project that the script names literally,
// cleaned and sorted. A Go package pattern counts as its folder.
func (s Script) Paths() []string {
	shapes := s.Shapes()
	var paths []string
	add := func(dir, word string) {
		word, _, _ = strings.Cut(strings.TrimSuffix(word, "/..."), "::")
		if !shell.IsLiteral(word) || path.IsAbs(word) || strings.ContainsAny(word, "|^=") {
			return
		}
		if word = path.Join(dir, word); word != "." && word != ".." && !strings.HasPrefix(word, "../") {
			paths = append(paths, word)
		}
	}
	dir := "."
	for _, sh := range shapes {
		outer := dir
		for _, c := range sh.Calls {
			if c.Is("cd") {
				if dir = path.Join(dir, c.Subcommand()); !shell.IsLiteral(c.Subcommand()) || path.IsAbs(c.Subcommand()) {
					dir = ".."
				}
				continue
			}
			for _, word := range namedFiles(c) {
				add(dir, word)
			}
		}
		if _, isolated := sh.Stmt.Cmd.(*syntax.Subshell); isolated {
			dir = outer
		}
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}

// namedFiles returns the words of c that are, or look like, the names of files.
func namedFiles(c shell.Call) []string {
	files := slices.DeleteFunc(append(c.Files(), requiredFiles(c)...), func(word string) bool {
		return c.Role == shell.Printer || !shell.IsPath(strings.TrimSuffix(word, "...")) && !c.Is("grep egrep fgrep rg cat wc head tail ls diff cmp")
	})
	if strings.Contains(c.Name, "/") {
		files = append(files, c.Name)
	}
	return files
}
