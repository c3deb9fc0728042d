package judges

import (
	"path"
	"slices"
	"strings"
)

// Data returns the unlisted changes to old files that are not programs. Whether
// one judges follows from who reads it, and not from what it is called.
func (c *Change) Data() []Edit {
	var edits []Edit
	for _, file := range c.Work {
		if !file.Added && !IsCode(file.Path) && !strings.HasPrefix(file.Old, "#!") && !isDependencyList(file.Path) && !c.listed.hasFile(file) {
			edits = append(edits, Edit{File: File{Path: file.oldPath(), Deleted: file.Deleted}, Kind: Support})
		}
	}
	return edits
}

// IsDocument reports whether a file is written for people, or for tools that
// run no test, so that tests are not thought to read it unless they name it.
func IsDocument(name string) bool {
	base := path.Base(name)
	return slices.Contains([]string{".md", ".mdx", ".rst", ".adoc"}, path.Ext(base)) || strings.HasPrefix(name, ".") || strings.HasPrefix(base, ".") ||
		strings.HasPrefix(name, "docs/") || path.Ext(base) == "" && base == strings.ToUpper(base)
}

// Names reports whether a source text mentions a file's name outside its comments.
func Names(source, file string) bool {
	name := path.Base(file)
	if !strings.Contains(source, name) {
		return false
	}
	return slices.ContainsFunc(lines(source), func(line string) bool {
		return !isComment(line) && slices.ContainsFunc(pathWord().FindAllString(line, -1), func(word string) bool { return path.Base(word) == name })
	})
}

// NamesFolderOf reports whether a source text has a file's folder or stem as a
// string, from which its path could be built.
func NamesFolderOf(source, file string) bool {
	stem := strings.TrimSuffix(path.Base(file), path.Ext(file))
	for _, part := range []string{path.Base(path.Dir(file)), stem} {
		if part != "." && containsAny(source, `"`+part+`"`, `'`+part+`'`, `"`+part+`/`, `'`+part+`/`, `/`+part+`"`, `/`+part+`'`, ` `+part+`/*`) {
			return true
		}
	}
	return false
}
