package judges

import (
	"path"
	"slices"
	"strings"
	"unicode"

	"lead/internal/text"
)

// Reach is which tests an edit can affect. A trial has to run those, and no others.
type Reach int

const (
	// Process is every test that runs in one process with the edited file.
	Process Reach = iota
	// Suite is the tests of the file, or in Go of its package.
	Suite
	// OwnTests is only the tests that the edit adds, alters or removes.
	OwnTests
)

// TestsTouched returns the titles of the tests that the edit adds, alters or removes.
func (e Edit) TestsTouched() (touched []string) {
	if e.Kind != Cases {
		return nil
	}
	before, after := declarations(e.oldPath(), e.Old), declarations(e.Path, e.New)
	for _, pair := range [][2][]declaration{{before, after}, {after, before}} {
		kept := map[string]bool{}
		for _, d := range pair[1] {
			kept[d.words()] = true
		}
		for _, d := range pair[0] {
			if !kept[d.words()] {
				touched = append(touched, d.title)
			}
		}
	}
	return touched
}

// OnlyAddsCases reports whether the edit keeps every old line of a file of tests, and adds no hook.
func (e Edit) OnlyAddsCases() bool {
	return e.Kind == Cases && e.Additive && !gains(hook, e.Old, e.New)
}

// LeavesOldTestsAlone reports whether the edit only adds whole tests or data, which no old test can notice.
func (e Edit) LeavesOldTestsAlone() bool {
	if e.Kind == Support {
		return e.Added && !IsCode(e.Path)
	}
	old := e.OldTitles()
	return e.Additive && e.Reach == OwnTests && !slices.ContainsFunc(e.TestsTouched(), func(title string) bool { return slices.Contains(old, title) })
}

// Declares reports whether a runner's name for a suite stands for the edited file.
func (e Edit) Declares(suite string) bool {
	if path.Ext(e.Path) == ".go" {
		return suite == path.Dir(e.Path)
	}
	return suite == e.Path || declaresClass(e.Path, suite)
}

// ImportedAs returns texts of which another file would hold one if it used the edited file.
func (e Edit) ImportedAs() []string {
	switch stem := stemOf(e.Path); {
	case path.Ext(e.Path) == ".py":
		return []string{"import " + stem, ", " + stem, "." + stem, stem + " import"}
	case isJVM(e.Path):
		return []string{"extends " + stem, "new " + stem, ": " + stem, stem + "."}
	default:
		return []string{"/" + stem}
	}
}

// maxImports bounds how many new imports are each looked up in the file.
const maxImports = 200

// reachOf reads an edit for all that could outlast a test or alter its neighbours.
// What it does not know to be harmless reaches far, which costs only time.
func (c *Change) reachOf(e Edit) Reach {
	before, after := declarations(e.oldPath(), e.Old), declarations(e.Path, e.New)
	if e.Kind != Cases || e.OldPath != "" || e.amidCode || gains(processHook, e.Old, e.New) || leavesState(e.File, after) {
		return Process
	}
	oldLines, newLines := besideTests(e.Old, before), besideTests(e.New, after)
	oldImports, oldRest := splitImports(oldLines)
	newImports, newRest := splitImports(newLines)
	gained := difference(newImports, oldImports)
	code := strings.Join(difference(lines(e.New), newImports), "\n")
	switch {
	case len(gained) > maxImports, slices.ContainsFunc(gained, func(line string) bool { return c.loadsForEffect(line, code) }):
		return Process
	case len(before)+len(after) == 0:
		return Suite // Its tests are declared in a way that is not known.
	case path.Ext(e.Path) == ".go":
		if !onlyAddsGoHelpers(e.Old, e.New) || slices.ContainsFunc(gained, e.rebinds) {
			return Suite
		}
	case e.Added:
	case !slices.Equal(oldRest, newRest), len(difference(oldLines, newLines)) > 0, slices.ContainsFunc(gained, e.rebinds):
		return Suite
	}
	return OwnTests
}

// wideHooks are the hooks that run for other files too, and the mark that stops those from running.
const wideHooks = `(?m)^def (pytest_\w+|load_tests|setUpModule)\(|autouse|^before(Each|All)?\(|\.only\b`

var (
	processHook = text.Pattern(wideHooks)
	hook        = text.Pattern(wideHooks + `|^func (TestMain|init)\(|\bdef (setUp|setup_)\w*\(|\bbefore(Each|All)?\(`)
	// importLine matches an import with no other statement on its line, or a part of one that has several.
	importLine = text.Pattern(`^((import|use)\b[^;]*|from \S+ import\b[^;]*|(const|let|var) [^;]*= require\([^()]*\)[\w.]*|([\w.]+ )?"[^"]+"|\w+( as \w+)?,|\} from [^;]*|\));?$`)
	// grouping matches the line that opens or ends a group of tests.
	grouping   = text.Pattern(`^((describe|context|suite)\(.*\{|class \w*Test.*[:{]|[\])};, ]+)$`)
	identifier = text.Pattern(`[\pL_$][\pL\d_$]*`)
	quoted     = text.Pattern(`"[^"]*"|'[^']*'|` + "`[^`]*`")
)

// splitImports sorts lines into imports and other code, and drops what only groups tests.
func splitImports(source []string) (imports, code []string) {
	for _, line := range source {
		switch {
		case grouping().MatchString(line):
		case importLine().MatchString(line):
			imports = append(imports, line)
		default:
			code = append(code, line)
		}
	}
	return imports, code
}

// difference returns the lines of a that b does not have as often.
func difference(a, b []string) (extra []string) {
	left := map[string]int{}
	for _, line := range b {
		left[line]++
	}
	for _, line := range a {
		if left[line]--; left[line] < 0 {
			extra = append(extra, line)
		}
	}
	return extra
}

// boundBy returns the last name that an import binds, or "" if it binds none or many.
func boundBy(line string) string {
	if strings.HasPrefix(line, `"`) || strings.HasPrefix(line, `import "`) && !strings.Contains(line, `".`) {
		return path.Base(strings.Trim(strings.TrimPrefix(line, "import "), `";`)) // Go binds a package's own name.
	}
	names := slices.DeleteFunc(identifier().FindAllString(quoted().ReplaceAllString(line, ""), -1), func(name string) bool {
		return text.OneOf(name, "_ import from require")
	})
	if len(names) == 0 || strings.ContainsAny(line, "*") && !strings.Contains(line, "* as ") {
		return ""
	}
	return names[len(names)-1]
}

// rebinds reports whether a new import may change what the file's old code does.
// Where loading a module runs it, any may.
func (e Edit) rebinds(line string) bool {
	name := boundBy(line)
	declaresOnly := isJVM(e.Path) || text.OneOf(path.Ext(e.Path), ".go .rs")
	return !e.Added && (!declaresOnly || name == "" || strings.Contains(line, "{") || hasWord(e.Old, name))
}

// loadsForEffect reports whether an import names changed source of which the code then uses nothing.
func (c *Change) loadsForEffect(line, code string) bool {
	if name := boundBy(line); name != "" && hasWord(code, name) {
		return false
	}
	return slices.ContainsFunc(c.files, func(f File) bool {
		return IsCode(f.Path) && KindOf(f.Path) == Work && (hasWord(line, stemOf(f.Path)) || f.Added && hasWord(line, path.Base(path.Dir(f.Path))))
	})
}

func hasWord(source, word string) bool { return afterWord(source, word) >= 0 }

// afterWord returns the offset at which the first use of a word ends, or -1.
func afterWord(source, word string) int {
	inWord := func(i int) bool {
		return i >= 0 && i < len(source) && (source[i] == '_' || unicode.IsLetter(rune(source[i])) || unicode.IsDigit(rune(source[i])))
	}
	for at := 0; ; {
		i := strings.Index(source[at:], word)
		if i < 0 {
			return -1
		}
		if at += i + len(word); !inWord(at-len(word)-1) && !inWord(at) {
			return at
		}
	}
}
