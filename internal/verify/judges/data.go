package judges

import (
	"path"
	"slices"
	"strings"

	"lead/internal/text"
)

// Data returns the unlisted changes to old files that hold no program. Whether
// one judges follows from who reads it, and not from what it is called.
func (c *Change) Data() []Edit {
	var edits []Edit
	for _, file := range c.Work {
		if !file.Added && !c.holdsProgram(file) && !isDependencyList(file.Path) && !c.listed.hasFile(file) {
			edits = append(edits, Edit{File: File{Path: file.oldPath(), Deleted: file.Deleted}, Kind: Support})
		}
	}
	return edits
}

// Helpers returns the changes, beyond a plan's files, to work that uses a test framework.
// Such a file may serve the tests, or be the product.
func (c *Change) Helpers() (edits []Edit) {
	for _, file := range c.Work {
		if len(c.listed) > 0 && !c.listed.Covers(file.Path) && framework().MatchString(file.Old) && !onlyAdds(file.Old, file.New) {
			edits = append(edits, Edit{File: file, Kind: Support})
		}
	}
	return edits
}

// holdsProgram is false also for a module that only lists values, unless the plan
// lists no files: then that module may be the very work.
func (c *Change) holdsProgram(f File) bool {
	return isShell(f.Path, f.Old) || strings.HasPrefix(f.Old, "#!") ||
		IsCode(f.Path) && (len(c.listed) == 0 || f.Old == "" || behaviour().MatchString(f.Old) || behaviour().MatchString(f.New))
}

var (
	// behaviour matches a call, a definition or an import.
	behaviour = text.Pattern(`(?m)\w\(|=>|\b(class|func(tion)?|lambda)\b|^\s*(import|from|use|(pub )?mod|#\s*include)\b|^export .* from `)
	importing = text.Pattern(`\b(import|from|require)\b`)
)

// Names reports whether a source text mentions a file's name outside its comments, or imports it.
func Names(source, file string) bool {
	if !strings.Contains(source, stemOf(file)) {
		return false
	}
	return slices.ContainsFunc(lines(source), func(line string) bool {
		words := pathWord().FindAllString(line, -1)
		return !isComment(line) && slices.ContainsFunc(words, func(word string) bool {
			return path.Base(word) == path.Base(file) ||
				IsCode(file) && strings.HasSuffix("."+path.Base(word), "."+stemOf(file)) && importing().MatchString(line)
		})
	})
}

// NamesFolderAbove reports whether a source text has any of a file's folders as a string.
func NamesFolderAbove(source, file string) bool {
	return slices.ContainsFunc(strings.Split(path.Dir(file), "/"), func(folder string) bool { return hasPathPart(source, folder) })
}

// MayUse reports whether a source text has a part from which a file's path could
// be built or matched, or the name of the module that it holds.
func MayUse(source, file string) bool {
	switch extension := path.Ext(file); {
	case hasPathPart(source, path.Base(path.Dir(file))):
		return true
	case IsCode(file):
		return strings.Contains(source, stemOf(file))
	default:
		return hasPathPart(source, stemOf(file)) || extension != "" && strings.Contains(source, "*"+extension)
	}
}

func hasPathPart(source, part string) bool {
	return part != "." && part != "" && containsAny(source, `"`+part+`"`, `'`+part+`'`, `"`+part+`/`, `'`+part+`/`, `/`+part+`"`, `/`+part+`'`, ` `+part+`/*`)
}

func stemOf(file string) string { return strings.TrimSuffix(path.Base(file), path.Ext(file)) }
