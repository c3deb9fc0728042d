package judges

import (
	"path"
	"slices"
	"strings"

	"lead/internal/text"
)

// declaration is one test in a source text.
type declaration struct {
	title, text string
	// start is the offset of text in the source.
	start int
}

// words returns the test's text without its layout.
func (d declaration) words() string { return strings.Join(lines(d.text), "\n") }

// body returns the test's words without its title, layout and style of quotes.
func (d declaration) body() string {
	return strings.Join(strings.Fields(strings.ReplaceAll(strings.Replace(d.text, d.title, "", 1), "'", `"`)), "")
}

var (
	// testHead matches the line that opens a test in Python, or in JavaScript if its title is one string.
	testHead = text.Pattern(`^\s*(?:async )?def (test\w*)|\b(?:it|test)(?:\.\w+)*\(\s*(?:'([^'\n]*)'|"([^"\n]*)"|` + "`([^`\n]*)`)" + `\s*(?:[,)]|$)`)
	// markedHead matches a function that is a test if testMark stands above it, as in Rust and Java.
	markedHead = text.Pattern(`\b(?:fn|void|fun) (\w+)\s*\(`)
	testMark   = text.Pattern(`#\[(\w+::)?test\b|@([\w.]+\.)?(Parameterized|Repeated)?Test(Factory|Template)?\b`)
)

// declarations returns the tests of a file. Outside Go, a test is its opening
// line, the annotations above it and what is indented below it.
func declarations(file, source string) []declaration {
	if path.Ext(file) == ".go" {
		return goTests(source)
	}
	var found []declaration
	open, depth := false, 0
	annotations, at := 0, 0 // offsets of the annotations above the line, and of the line
	for line := range strings.Lines(source) {
		code := strings.TrimSpace(line)
		indent, end := len(line)-len(strings.TrimLeft(line, " \t")), at+len(line)
		closes := strings.IndexAny(code, ")]}") == 0
		open = open && (code == "" || indent > depth || indent == depth && closes)
		if open {
			if last := &found[len(found)-1]; code != "" {
				last.text = source[last.start:end]
			}
		} else if title := titleOf(line, source[annotations:end]); title != "" {
			found = append(found, declaration{title, source[annotations:end], annotations})
			open, depth = true, indent
		}
		annotates := strings.HasPrefix(code, "@") || strings.HasPrefix(code, "#[")
		if annotates && !open && annotations == at {
			depth = indent
		}
		if open || !annotates && (annotations == at || indent <= depth && !closes) {
			annotations = end
		}
		at = end
	}
	return found
}

func titleOf(line, annotated string) string {
	if containsAny(line, "def test", "it(", "it.", "test(", "test.") {
		if match := testHead().FindStringSubmatch(line); match != nil {
			return strings.Join(match[1:], "")
		}
	}
	if containsAny(annotated, "#[", "Test") && testMark().MatchString(annotated) {
		if match := markedHead().FindStringSubmatch(line); match != nil {
			return match[1]
		}
	}
	return ""
}

func titles(file, source string) []string {
	var all []string
	for _, d := range declarations(file, source) {
		all = append(all, d.title)
	}
	return all
}

// without returns a source with these of its tests cut out.
func without(source string, tests []declaration) string {
	var rest strings.Builder
	at := 0
	for _, d := range tests {
		rest.WriteString(source[at:d.start])
		at = d.start + len(d.text)
	}
	return rest.String() + source[at:]
}

// docComment matches a comment in the manner of Javadoc. Each of its lines starts with a star, so it hides no code.
var docComment = text.Pattern(`(?m)^[ \t]*/\*\*.*(\n[ \t]*\*.*)*`)

// besideTests returns the lines of a source that are neither one of these tests nor a comment.
func besideTests(source string, tests []declaration) []string {
	rest := docComment().ReplaceAllStringFunc(without(source, tests), func(comment string) string {
		if _, after, closed := strings.Cut(comment, "*/"); closed {
			return after
		}
		return comment
	})
	return slices.DeleteFunc(lines(rest), func(line string) bool { return strings.HasPrefix(line, "//") || strings.HasPrefix(line, "# ") })
}

// IsNew reports whether the change added a test.
func (c *Change) IsNew(suite, title string) bool {
	addsSuite := func(f File) bool { return f.Added && (f.Path == suite || declaresClass(f.Path, suite)) }
	return !c.oldTests[title] && (c.newTests[title] || slices.ContainsFunc(c.files, addsSuite))
}

// AddedTests returns the titles of the tests that the change adds. It reports false
// if settings changed, or a new file declares its tests in a way that is not known.
func (c *Change) AddedTests() (added []string, known bool) {
	for title := range c.newTests {
		if !c.oldTests[title] {
			added = append(added, title)
		}
	}
	return added, !slices.ContainsFunc(c.Edits, func(e Edit) bool {
		return e.Kind == Harness || e.Kind == Cases && e.Added && len(titles(e.Path, e.New)) == 0
	})
}

// declaresClass reports whether a file is the source of a class, by which JUnit's reports name a suite.
func declaresClass(file, class string) bool {
	outer, _, _ := strings.Cut(class, "$")
	return outer != "" && isJVM(file) && strings.HasSuffix("/"+file, "/"+strings.ReplaceAll(outer, ".", "/")+path.Ext(file))
}

func isJVM(file string) bool { return text.OneOf(path.Ext(file), ".java .kt .groovy .scala") }

// Adds reports whether the change added a file.
func (c *Change) Adds(file string) bool {
	return slices.ContainsFunc(c.files, func(f File) bool { return f.Added && f.Path == file })
}

// Removes reports whether a changed file declared a test of this title, and none does now.
func (c *Change) Removes(title string) bool { return c.oldTests[title] && !c.newTests[title] }

// Retitled returns the title under which the unchanged text of a test now stands, or "".
func (c *Change) Retitled(title string) string {
	if !c.Removes(title) {
		return ""
	}
	for _, e := range c.Edits {
		before := declarations(e.oldPath(), e.Old)
		i := slices.IndexFunc(before, func(d declaration) bool { return d.title == title })
		if i < 0 {
			continue
		}
		for _, now := range declarations(e.Path, e.New) {
			if !c.oldTests[now.title] && now.body() == before[i].body() {
				return now.title
			}
		}
	}
	return ""
}

// OldTitles returns the titles of the tests that the file had.
func (e Edit) OldTitles() []string { return titles(e.oldPath(), e.Old) }

// OldText returns the source of the tests with these titles as the file had them.
func (e Edit) OldText(wanted []string) string {
	var source strings.Builder
	for _, d := range declarations(e.oldPath(), e.Old) {
		if slices.Contains(wanted, d.title) {
			source.WriteString(strings.TrimRight(d.text, "\n") + "\n\n")
		}
	}
	return source.String()
}

// KeepingOnly returns the edit with the file restored to its old text less all
// other tests, so that those which no longer compile cannot hold these up.
func (e Edit) KeepingOnly(wanted []string) Edit {
	if e.Kind != Cases || e.Added || e.OldPath != "" {
		return e
	}
	source := e.Old
	if e.Restored != nil {
		source = *e.Restored
	}
	source = without(source, slices.DeleteFunc(declarations(e.Path, source), func(d declaration) bool { return slices.Contains(wanted, d.title) }))
	if path.Ext(e.Path) == ".go" {
		source = blankUnusedImports(source)
	}
	e.Restored = &source
	return e
}
